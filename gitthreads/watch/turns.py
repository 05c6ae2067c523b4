"""The turn lock: which process is working for a seat, and since when.

The prompt hook imports this, so it imports little.
"""

import os
import time

from gitthreads.config import environment
from gitthreads.git.repository import Repository
from gitthreads.watch.records import Records

_HOOK_LOCK_SECONDS = 2.0
_SHELLS = {"sh", "ash", "bash", "dash", "fish", "ksh", "mksh", "zsh", "csh", "tcsh"}
_LAUNCHERS = {"env", "git", "timeout", "uv", "uvx"}


def turn_records(repository: Repository) -> Records:
    return Records(repository, "seats", "turn", {"process": str, "since": float})


def begin_turn(repository: Repository) -> None:
    """Record that the agent behind this hook works for the seat GITTHREADS_AUTHOR names."""
    _record_hook(repository, working=True)


def end_turn(repository: Repository) -> None:
    """Record that the agent behind this hook has finished its turn."""
    _record_hook(repository, working=False)


def is_wrapper(command_line: list[str]) -> bool:
    """Whether a process only runs a command for its parent. An interactive shell does more."""
    program, *arguments = command_line or [""]
    name = os.path.basename(program).lstrip("-")
    runs_something = any(word and not word.startswith("-") for word in arguments)
    return name in _LAUNCHERS or (name in _SHELLS and runs_something)


def _record_hook(repository: Repository, *, working: bool) -> None:
    name = environment.AUTHOR.read().strip()
    turns = turn_records(repository)
    if not name or not os.path.exists(turns.path(name, "seat")):
        return
    # This loads psutil and subprocess (20 ms), which only an agent with a seat should pay for.
    from gitthreads.system.processes import ancestors

    callers = (identity for identity, words in ancestors() if not is_wrapper(words))
    agent = next(callers, None)
    with turns.lock(_HOOK_LOCK_SECONDS):
        held = turns.read_unless_damaged(name)
        # An agent started inside a turn inherits the seat's name, but must not end that turn.
        if held and held["process"] != agent and held["process"] in callers:
            return
        if not working:
            turns.remove(name)
        elif agent:
            turns.write(name, {"process": agent, "since": time.time()})
