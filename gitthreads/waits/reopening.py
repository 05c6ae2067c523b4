"""An approval ends when its wait is closed, so reopening the wait says what to do."""

from gitthreads.errors import Note
from gitthreads.model import Thread
from gitthreads.text import shell_word
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.closing import reopen_thread
from gitthreads.waits.builtin import Builtin
from gitthreads.waits.trust import Approvals


def reopen(
    store: ThreadStore,
    ref: str,
    reason: str,
    *,
    author: str | None = None,
    commit: bool | None = None,
) -> Thread:
    """Make a resolved thread active again. A shell wait needs approving again."""
    thread = reopen_thread(store, ref, reason, author=author, commit=commit)
    if (
        (wait := thread.wait)
        and wait.predicate
        and not Builtin.in_predicate(wait.predicate)
        and Approvals(store.repository).refusal(thread.path, vars(wait))
    ):
        command = f"gitthreads trust {shell_word(thread.id)}"
        store.notify(Note(f"its predicate will not run until you approve it again: `{command}`"))
    return thread
