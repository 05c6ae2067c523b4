"""GITTHREADS_AUTHOR, put right for a session of an agent's shared daemon.

The daemon runs every session with the environment of the first. The prompt hook finds each
session's own value and stores it here, where a command in the sandbox can still read it.
"""

import os

from gitthreads.agents.adapters import WITH_HOOKS
from gitthreads.agents.adapters.base import Adapter
from gitthreads.config import environment
from gitthreads.config.agent import mcp_client, session_in_shell
from gitthreads.git.repository import Repository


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
    """Empty when there is none."""
    name = environment.AUTHOR.read().strip()
    _, of_mcp_call = mcp_client.get() or ("", "")
    for agent in WITH_HOOKS:
        if agent.daemon and (session := of_mcp_call or session_in_shell(agent)):
            stored = read_session(repository, agent, session)
            if stored and stored[0] == name:  # any other value was set on purpose, for this command
                return stored[1]
    return name
