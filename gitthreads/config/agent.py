"""Which coding agent is running this command, for the `agent` attribute of its entries."""

import os
from contextvars import ContextVar

ATTRIBUTE = "agent"
# Each agent, a variable that its shell has, and the one that names its conversation. An agent that
# another started has the variables of both, so those that usually do the starting come last.
_MARKS = (
    ("gemini", "GEMINI_CLI", "GEMINI_SESSION_ID"),
    ("codex", "CODEX_THREAD_ID", "CODEX_SESSION_ID"),
    ("opencode", "OPENCODE", "OPENCODE_SESSION_ID"),
    ("claude", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID"),
)
# The MCP client that is being served: its name, and its conversation if it gave one.
mcp_client: ContextVar[tuple[str, str] | None] = ContextVar("mcp_client", default=None)


def current_agent() -> str | None:
    """Such as `claude:1a2b3c4d`, or the name alone where the agent gives no id."""
    client, conversation = mcp_client.get() or ("", "")
    for name, mark, variable in _MARKS:
        given = os.environ.get(variable, "")
        if (name in client.lower()) if client else (given or os.environ.get(mark)):
            fallback = os.environ.get(mark, "") if name == "codex" else ""
            return ":".join(filter(None, (name, short_id(conversation or given or fallback))))
    return "-".join(_words(client.lower()))[:30] or None


def short_id(conversation: str) -> str:
    """The first 8 characters, or the last 8 of an id that starts with the time, as UUID 7 does."""
    starts_with_time = conversation[13:15] == "-7" or conversation.startswith("ses_")
    characters = "".join(_words(conversation))
    return characters[-8:] if starts_with_time else characters[:8]


def _words(text: str) -> list[str]:
    return "".join(char if char.isascii() and char.isalnum() else " " for char in text).split()
