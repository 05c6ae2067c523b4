"""Changing a file that git or an editor may be changing too. Our lock stops neither.

git checks that a file is clean and overwrites it later, so a write in between would vanish. A
writer therefore waits for git before it reads, and again before it believes that it has written.
"""

import time
from collections.abc import Callable
from typing import TypeVar

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.activity import git_is_working, index_stamp
from gitthreads.git.work_tree.nested import holder_of
from gitthreads.store.atomic_write import write_if_unchanged
from gitthreads.system.files import FileChangedError, read_file

T = TypeVar("T")

_ANY_SIZE = 1 << 30
_WAIT_SECONDS = 20.0  # under the 30 s that other writers wait for our lock


def update_file(
    repository: Repository,
    location: str,
    shown_as: str,
    change: Callable[[bytes | None], bytes | None],
    *,
    has_change: Callable[[bytes], bool] = lambda _: False,
    already_read: bytes | None = None,
    size_limit: int = _ANY_SIZE,
) -> bool:
    """Write what `change` makes of the file's bytes, and say whether anything was written.

    `change` gets None for no file, and returns None to write nothing. It is called again whenever
    another program has got in between, unless `has_change` finds our change in that program's
    version. The caller holds the lock.
    """

    def read() -> bytes | None:
        return read_file(location, size_limit, shown_as)

    repository = holder_of(repository, location) or repository
    deadline = time.monotonic() + _WAIT_SECONDS
    wrote = False
    current = already_read or read_after_git(repository, read)
    while (data := change(current)) is not None and data != current:
        try:
            write_if_unchanged(location, data, current, shown_as)
            wrote = True
        except FileChangedError:
            if time.monotonic() > deadline:
                raise
        current = read_after_git(repository, read, shown_as if wrote else None)
        if wrote and current is not None and (current == data or has_change(current)):
            break
        if time.monotonic() > deadline:
            raise FileChangedError(shown_as)
    return wrote


def read_after_git(repository: Repository, read: Callable[[], T], written: str | None = None) -> T:
    """Call `read` while no checkout is running: git removes a file before it writes the new one."""
    for _ in range(10):  # a prompt or an editor may refresh the index without end
        stamp = index_stamp(repository)
        wait_for_git(repository, written)
        try:
            result = read()
        except GitthreadsError:
            if stamp == index_stamp(repository):
                raise
        else:
            if stamp == index_stamp(repository):
                return result
    wait_for_git(repository, written)
    return read()


def wait_for_git(repository: Repository, written: str | None = None) -> None:
    deadline = time.monotonic() + _WAIT_SECONDS
    pause = 0.002
    while git_is_working(repository):
        if time.monotonic() > deadline:
            outcome = "it may undo this write" if written else "nothing was written"
            raise FileError(
                f"git has been changing the work tree for {_WAIT_SECONDS:g} s; {outcome}",
                path=written,
                hint=f"when git has finished, {'look at the file' if written else 'try again'}",
            )
        time.sleep(pause)
        pause = min(pause * 2, 0.05)
