"""Which coding agent is running this command, for the `agent` attribute of its entries."""

import os
from contextvars import ContextVar

from gitthreads.agents.adapters import BY_PRECEDENCE
from gitthreads.agents.adapters.base import Adapter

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
