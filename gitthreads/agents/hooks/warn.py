"""Before each prompt: report the waits that are overdue and not met."""

import time
from typing import Any

from gitthreads import times
from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.sources import threads


def warn_context(repository: Repository, event: Event) -> str:
    return warning(Index(repository, threads), Conversation(repository, event))


def warning(index: Index, conversation: Conversation) -> str:
    started = time.monotonic()
    waits, unreadable = index.facts("waits"), index.failures(threads)
    overdue = {path: wait for path, (due, wait) in waits.items() if _is_overdue(due, wait)}
    if not overdue and not unreadable:
        return ""
    # Checking takes the model and the waits, which would add a third to every prompt.
    from gitthreads.agents.hooks.overdue import report

    return report(index.repository, conversation, overdue, unreadable, started)


def _is_overdue(due: float | None, wait: dict[str, Any]) -> bool:
    if due is not None:
        return due <= time.time()
    return times.is_overdue(wait["expected_by"], wait["opened_at"])
