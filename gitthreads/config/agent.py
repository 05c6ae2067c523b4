"""Who is running this command: which coding agent, and which seat."""

import os
from contextvars import ContextVar

from gitthreads.agents.adapters import BY_PRECEDENCE, WITH_HOOKS
from gitthreads.agents.adapters.base import Adapter
from gitthreads.config import environment
from gitthreads.config.git_config import GitConfig
from gitthreads.git.repository import Repository

ATTRIBUTE = "agent"
# The MCP client that is being served: its name, and its conversation if it gave one.
mcp_client: ContextVar[tuple[str, str] | None] = ContextVar("mcp_client", default=None)


def current_agent() -> str | None:
    """Such as `claude:1a2b3c4d`, or the name alone where the agent gives no id."""
    client, conversation = mcp_client.get() or ("", "")
    for agent in BY_PRECEDENCE:
        given = session_in_shell(agent)
        in_its_shell = given or os.environ.get(agent.shell_variable)
        if (agent.name in client.lower()) if client else in_its_shell:
            return ":".join(filter(None, (agent.name, short_id(conversation or given))))
    return "-".join(_words(client.lower()))[:30] or None


def session_in_shell(agent: Adapter) -> str:
    """The conversation that this agent's variables name, if they are set."""
    return next(filter(None, map(os.environ.get, agent.session_variables)), "")


def is_terminal_unattended() -> bool:
    """Whether an agent runs us on a terminal at which nobody answers."""
    marks = (agent.shell_variable for agent in BY_PRECEDENCE if agent.has_unattended_terminal)
    return any(map(os.environ.get, marks))


def short_id(conversation: str) -> str:
    """The first 8 characters, or the last 8 of an id that starts with the time."""
    starts_with_time = any(agent.id_starts_with_time(conversation) for agent in BY_PRECEDENCE)
    characters = "".join(_words(conversation))
    return characters[-8:] if starts_with_time else characters[:8]


def _words(text: str) -> list[str]:
    return "".join(char if char.isascii() and char.isalnum() else " " for char in text).split()


def session_file(repository: Repository, agent: Adapter, session: str) -> str:
    """Its lines: the daemon's value, the session's own, and the process of the session's window."""
    return os.path.join(repository.shared_state_dir, agent.name, session.encode().hex()[:200])


def read_session(repository: Repository, agent: Adapter, session: str) -> list[str]:
    try:
        with open(session_file(repository, agent, session), "rb") as file:
            lines = os.fsdecode(file.read()).split("\n")
    except OSError:
        return []
    return lines if len(lines) == 3 else []


def seat_name(repository: Repository) -> str:
    """GITTHREADS_AUTHOR, put right for a session of an agent's shared daemon. It may be empty.

    The daemon runs every session with the environment of the first. The prompt hook finds each
    session's own value and stores it, where a command in the sandbox can still read it.
    """
    name = environment.AUTHOR.read().strip()
    _, of_mcp_call = mcp_client.get() or ("", "")
    for agent in WITH_HOOKS:
        if agent.daemon and (session := of_mcp_call or _session_with_shared_shell(agent)):
            stored = read_session(repository, agent, session)
            if stored and stored[0] == name:  # any other value was set on purpose, for this command
                return stored[1]
    return name


def _session_with_shared_shell(agent: Adapter) -> str:
    return "" if agent.daemon and agent.daemon.keeps_shells_apart else session_in_shell(agent)


def author_name(repository: Repository, git: GitConfig | None = None) -> str:
    """Whom a write is by, unless it says."""
    named = seat_name(repository) or environment.SESSION_ID.read().strip()
    return named or (git or GitConfig(repository)).user_name or "unknown"
