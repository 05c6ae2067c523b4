"""Any agent that has no hooks, and reads AGENTS.md."""

from gitthreads.agents.adapters.base import Adapter, Paths
from gitthreads.errors import UsageError


class AgentsMd(Adapter):
    name = "agents-md"
    title = "an agent that reads AGENTS.md"

    def project_paths(self) -> Paths:
        return Paths(instructions=("AGENTS.md",))

    def user_paths(self, home: str, custom: str) -> Paths:
        raise UsageError("AGENTS.md belongs to a repository", hint="leave out --user")


ADAPTER = AgentsMd()
