"""One line on the queue of `audit`, for session start and the first screen."""

from gitthreads.audit.count import counted, last_whole_count, recalled_count
from gitthreads.git.process import time_limit
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.sources import threads

_SECONDS = 0.4
_SEE = "see `gitthreads audit`."


def queue_line(repository: Repository) -> str:
    """Empty if nothing is known to be in the queue. The briefing has just updated the index."""
    index = Index(repository, threads, update=False)
    if not index.database.is_saved:
        return ""
    if (saved := recalled_count(index)) is None:
        from gitthreads.audit.queue import AUDITED, find_items  # as slow as the rest of the hook

        index = Index(repository, *AUDITED)
        with time_limit(_SECONDS):
            queue = find_items(index, _SECONDS)
        saved = len(queue.items), not queue.unchecked
    count, is_complete = saved
    if count:
        return f"{'' if is_complete else 'At least '}{counted(count)}: {_SEE}"
    if not is_complete and (earlier := last_whole_count(repository)):
        return f"When last counted, {counted(earlier)}: {_SEE}"
    return ""
