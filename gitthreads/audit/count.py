"""The length of the queue, remembered so that a session starts without looking again."""

import os
import time
from contextlib import suppress

from gitthreads.git.history_key import head_key
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.sources import threads
from gitthreads.text import plural

_MEMO, _LAST = "audit count", "last whole audit count"


def recalled_count(index: Index) -> tuple[int, bool] | None:
    """The count and whether it is complete, unless something has changed since."""
    saved: tuple[int, bool] | None = index.memo(_MEMO, _key(index))
    return saved


def last_whole_count(repository: Repository) -> int:
    return read_memo(repository, _LAST) or 0


def counted(count: int) -> str:
    return f"{plural(count, 'recorded item')} may be out of date"


def remember_count(repository: Repository, count: int, is_complete: bool) -> None:
    index = Index(repository, threads, update=False)
    if index.database.is_saved:
        write_memo(repository, _MEMO, _key(index), (count, is_complete))
        if is_complete:
            write_memo(repository, _LAST, None, count)


def kept_file(repository: Repository) -> str:
    """The ids of kept items that no thread could record."""
    return f"{repository.shared_state_dir}/audit-kept"


def _key(index: Index) -> list[object]:
    repository = index.repository
    cited = index.rows("SELECT DISTINCT name FROM citations WHERE fingerprint != ''")
    edited = 0
    for location in (kept_file(repository), *(f"{repository.root}/{name}" for (name,) in cited)):
        with suppress(OSError, ValueError):
            edited += os.stat(location).st_mtime_ns
    return [index.generation, head_key(repository), time.strftime("%F"), edited]
