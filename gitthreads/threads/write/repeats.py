"""Noticing that a new entry says what a standing statement already does."""

import os
import re
from functools import partial

from gitthreads.errors import Note
from gitthreads.index.index import Index
from gitthreads.index.time_limit import TimeLimit
from gitthreads.knowledge.standing import statements_of
from gitthreads.knowledge.statement import BINDING_KINDS, plain_words
from gitthreads.model import Thread
from gitthreads.sources import threads
from gitthreads.sources.others import OTHERS
from gitthreads.text import one_line
from gitthreads.threads.store import ThreadStore

_READING_SECONDS = 0.2
_THREADS_READ = 50


def remark_on_repeat(store: ThreadStore, thread: Thread) -> None:
    """For its last entry. What binds is compared with other threads too."""
    entry = thread.entries[-1]
    said, known = _sense(entry.content), []
    # Reading every statement would slow each append to a long thread.
    if entry.kind in BINDING_KINDS or any(_sense(e.content) == said for e in thread.entries[:-1]):
        known = [one for one in statements_of(thread) if one.entry != entry.number]
    if entry.kind in BINDING_KINDS:
        limit = TimeLimit(_READING_SECONDS, partial(threads.waits_first, store.repository))
        index = Index(store.repository, threads, *OTHERS, limit=limit)
        # Without first letters, which may be capitals.
        longest = sorted(re.findall(r"\B\w+", entry.content), key=len)[-3:]
        query = "SELECT path FROM statements JOIN files ON id = file WHERE "
        query += f"source IN ({index.source_names})"
        query += " AND instr(data, ?)" * len(longest) + f" LIMIT {_THREADS_READ}"
        rows = index.rows(query, *(word.encode() for word in longest))
        others = {os.fsdecode(path) for (path,) in rows} - {thread.path}
        known += index.statements(sorted(others, key=lambda path: (os.path.isabs(path), path)))
    for one in known:
        if one.stands and not (one.is_repeat or one.superseded_by) and _sense(one.text) == said:
            where = one_line(f"{one.thread} {one.name}" + f" ({one.store})" * bool(one.store))
            store.notify(Note(f"{where} already says this"))
            return


def _sense(text: str) -> list[str]:
    """Punctuation between words is left out, but `<` and `>` are not the same."""
    return re.sub(r"[,;:.!](?=\s|$)|[`\"]", "", plain_words(text)).split()
