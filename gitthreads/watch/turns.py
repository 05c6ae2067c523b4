"""The turn lock: which process is working for a seat, and since when.

The prompt hook imports this, so it imports little.
"""

from __future__ import annotations

import os
import time

from gitthreads.git.repository import Repository
from gitthreads.watch import processes
from gitthreads.watch.records import Records

_HOOK_LOCK_SECONDS = 2.0


def turn_records(repository: Repository) -> Records:
    return Records(repository, "seats", "turn", {"process": str, "since": float})


def begin_turn(repository: Repository) -> None:
    """Record that the agent behind this hook works for the seat GITTHREADS_AUTHOR names."""
    _record_hook(repository, working=True)


def end_turn(repository: Repository) -> None:
    """Clear that record."""
    _record_hook(repository, working=False)


def _record_hook(repository: Repository, *, working: bool) -> None:
    name = os.environ.get("GITTHREADS_AUTHOR", "").strip()
    turns = turn_records(repository)
    if not name or not os.path.exists(turns.path(name, "seat")):
        return
    lineage = (process.identity for process in processes.ancestors() if not process.is_wrapper)
    agent = next(lineage, None)
    with turns.lock(_HOOK_LOCK_SECONDS):
        held = turns.salvage(name)
        # An agent started inside a turn inherits the seat's name, but the turn is not its to end.
        if held and held["process"] != agent and held["process"] in lineage:
            return
        if not working:
            turns.remove(name)
        elif agent:
            turns.write(name, {"process": agent, "since": time.time()})
