"""GITTHREADS_AUTHOR, put right for a session of Codex's shared daemon.

The daemon runs every session with the environment of the first. The prompt hook finds each
session's own value and stores it here, where a command in the sandbox can still read it.
"""

import os

from gitthreads.config import environment
from gitthreads.config.agent import mcp_client
from gitthreads.git.repository import Repository


def session_file(repository: Repository, session: str) -> str:
    """Its lines: the daemon's value, the session's own, and the process of the session's window."""
    return os.path.join(repository.shared_state_dir, "codex", session.encode().hex()[:200])


def read_session(repository: Repository, session: str) -> list[str]:
    try:
        with open(session_file(repository, session), "rb") as file:
            lines = os.fsdecode(file.read()).split("\n")
    except OSError:
        return []
    return lines if len(lines) == 3 else []


def seat_name(repository: Repository) -> str:
    """Empty when there is none."""
    name = environment.AUTHOR.read().strip()
    _, session = mcp_client.get() or ("", "")
    session = session or environment.CODEX_SESSION_ID.read()
    stored = read_session(repository, session) if session else []
    # Any other value was set on purpose, for this command.
    return stored[1] if stored and stored[0] == name else name
