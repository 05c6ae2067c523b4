"""Whether one conversation has written to any thread. A sandboxed writer leaves no other trace."""

import os
import time

from gitthreads import times
from gitthreads.config.agent import ATTRIBUTE, author_name, short_id
from gitthreads.git.repository import Repository
from gitthreads.model import Entry
from gitthreads.threads.listing import list_threads
from gitthreads.threads.log import read_log
from gitthreads.threads.store import ThreadStore


def has_written_since(repository: Repository, start: float, conversation: str) -> bool:
    """An entry that names no conversation counts if it is this user's, as does a new thread."""
    store, author = ThreadStore(repository, lambda _: None), author_name(repository)
    since = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(start))

    def is_ours(entry: Entry) -> bool:
        named = str(entry.attributes.get(ATTRIBUTE, "")).partition(":")[2]
        return named == short_id(conversation) if named else entry.author == author

    rows = read_log(store, since=since)
    return any(is_ours(row.entry) and row.entry.content != "resumed" for row in rows) or any(
        not thread.entry_count
        and times.instant(thread.last_activity) > start - 86_400  # it may be only a date
        and os.path.getmtime(repository.path(thread.path)) >= start
        for thread in list_threads(store)
    )
