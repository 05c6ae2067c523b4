"""`suggest-close`: threads of a finished phase with no open question and no unmet wait."""

import re

from gitthreads.errors import Note, UsageError
from gitthreads.model import Summary
from gitthreads.text import one_line
from gitthreads.threads.listing import Listing, list_threads
from gitthreads.threads.reading import get_thread
from gitthreads.threads.store import ThreadStore
from gitthreads.waits import Waits


def suggest_close(store: ThreadStore, phase: int | str) -> Listing:
    """Active threads that refer to the phase, with no open question and no unmet wait."""
    number = str(phase).strip().lower().removeprefix("phase:")
    if not re.fullmatch(r"[0-9]+(\.[0-9]+)*", number):
        raise UsageError(f"a phase is a number such as 3 or 2.1, not {phase!r}")
    related = list_threads(store, ref=f"phase:{number}")
    settled = [thread for thread in related if _is_settled(store, thread)]
    return Listing(settled, related.problems, hidden=len(related) - len(settled))


def _is_settled(store: ThreadStore, thread: Summary) -> bool:
    if get_thread(store, thread.path).open_questions:
        return False
    if thread.wait is None:
        return True
    [check] = Waits(store).check(thread.path, unattended=True)
    if check.verdict == "unchecked":
        store.notify(Note(f"{one_line(thread.id)}: {check.detail}"))
    return check.verdict == "met"
