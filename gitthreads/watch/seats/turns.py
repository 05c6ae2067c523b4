"""What a seat's hooks record: which process is its agent, and whether that is in a turn.

The prompt hook imports this, so it imports little.
"""

import os
import time

from gitthreads.agents.adapters import WITH_HOOKS
from gitthreads.config import environment
from gitthreads.git.repository import Repository
from gitthreads.system.identity import lineage, pid_of
from gitthreads.watch.records import Fields, Records
from gitthreads.watch.seats.daemon_clients import find_client

_HOOK_LOCK_SECONDS = 2.0
_SHELLS = {"sh", "ash", "bash", "dash", "fish", "ksh", "mksh", "zsh", "csh", "tcsh"}
_LAUNCHERS = {"env", "git", "timeout", "uv", "uvx"}


def turn_records(repository: Repository) -> Records:
    return Records(repository, "seats", "turn", {"process": str, "since": float})


def _agent_records(repository: Repository) -> Records:
    """`lineage` is the agent's process and its ancestors, or empty. `seen` is when it last ran."""
    return Records(repository, "seats", "agent", {"lineage": list, "seen": float})


def known_agent(repository: Repository, name: str) -> Fields:
    """A seat with no record, or a damaged one, has never been seen."""
    return _agent_records(repository).read_unless_damaged(name) or {"lineage": [], "seen": 0.0}


def note_agent(repository: Repository, name: str, processes: list[str]) -> None:
    """The caller holds the seats' lock."""
    _agent_records(repository).write(name, {"lineage": processes, "seen": time.time()})


def record_hook(repository: Repository, session: str, *, working: bool | None) -> str:
    """Record that the agent behind this hook begins a turn, ends one, or with None is just there.

    Returns what the agent needs to be told, which is usually nothing.
    """
    name, remark = environment.AUTHOR.read().strip(), ""
    callers = [each for each in lineage(os.getppid()) if not is_wrapper(each[1])]
    for adapter in WITH_HOOKS:
        if callers and (daemon := adapter.daemon) and daemon.flag in callers[0][1]:
            found = find_client(repository, adapter, daemon, session, may_look=bool(working))
            name, client, remark = found
            callers = list(lineage(pid_of(client)))
    turns = turn_records(repository)
    if name and callers and os.path.exists(turns.path(name, "seat")):
        # The shells above the agent count here: a pane's first process may be one.
        agent, *above = (identity for identity, _ in lineage(pid_of(callers[0][0])))
        with turns.lock(_HOOK_LOCK_SECONDS):
            turn = turns.read_unless_damaged(name)
            first = next(iter(known_agent(repository, name)["lineage"]), "")
            # An agent that the seat's agent started inherits the name, but is not the seat.
            if turn and turn["process"] in above:
                return remark
            if first not in above:
                note_agent(repository, name, [agent, *above])
            if working:
                turns.write(name, {"process": agent, "since": time.time()})
            elif working is not None:
                turns.remove(name)
    return remark


def is_wrapper(command_line: list[str]) -> bool:
    """Whether a process only runs a command for its parent. An interactive shell does more."""
    program, *arguments = command_line or [""]
    name = os.path.basename(program).lstrip("-")
    runs_something = any(word and not word.startswith("-") for word in arguments)
    return name in _LAUNCHERS or (name in _SHELLS and runs_something)
