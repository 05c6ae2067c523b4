"""Reading the ledger's bytes, in the work tree or in a commit. Hooks import this."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from zlib import crc32

from gitthreads.errors import FileError, recast
from gitthreads.git.refs import read_with_tree
from gitthreads.git.repository import Repository, confined
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.index.source import UNSETTLED
from gitthreads.ledger.errors import LedgerFileError
from gitthreads.ledger.file.fragments import with_fragments
from gitthreads.store.fragments import folder as fragments
from gitthreads.store.fragments.storage import files_in
from gitthreads.store.scan import fragment_stamps
from gitthreads.system.files import read_file, too_large

SIZE_LIMIT = 32 << 20


@contextmanager
def as_ledger_error() -> Iterator[None]:
    """Give a plain FileError the ledger's exit code."""
    try:
        yield
    except FileError as error:
        if error.exit_code != FileError.exit_code:
            raise
        raise recast(error, LedgerFileError) from error


def location_of(repository: Repository, path: str) -> str:
    with as_ledger_error():
        return path if os.path.isabs(path) else confined(repository, path)


def ledger_files(repository: Repository, path: str) -> list[str]:
    """The ledger's path, and those of its fragments."""
    return [path, *fragments.fragment_paths(repository, path, ledger=True)]


def read_ledger(repository: Repository, path: str) -> bytes | None:
    """With its fragments applied."""
    key = fragments.key_of(path, ledger=True)
    read = partial(read_ledger_file, repository, path)

    def compute() -> bytes | None:
        names = fragments.fragment_paths(repository, path, ledger=True)
        files = fragments.read_files(repository, names)
        return with_fragments(read(), files, path) if files else read()

    with as_ledger_error():
        has_folder = os.path.lexists(repository.path(fragments.FOLDER))
        if not has_folder or (stamp := fragment_stamps(repository, key).get(key)) is None:
            return read()
        if stamp == UNSETTLED:
            return compute()
        return _cached(repository, "ledger", (path, stamp, read()), compute)


def read_ledger_file(repository: Repository, path: str) -> bytes | None:
    with as_ledger_error():
        return read_file(location_of(repository, path), SIZE_LIMIT, path)


def read_ledger_at(repository: Repository, revision: str, path: str) -> bytes | None:
    if os.path.isabs(path):  # outside the work tree, so in no commit
        return None
    with as_ledger_error():
        data, tree = read_with_tree(repository, revision, path, fragments.FOLDER)
        if data and len(data) > SIZE_LIMIT:
            raise too_large(f"{revision}:{path}", SIZE_LIMIT)
        if tree is None:
            return data

        def compute() -> bytes | None:
            files = files_in(repository, tree, fragments.key_of(path, ledger=True))
            return with_fragments(data, files, path) if files else data

        # A few slots, since the review loop and the hooks ask about different commits.
        slot = f"ledger-{crc32(tree.encode()) % 4}"
        return _cached(repository, slot, (path, tree, data), compute)


def _cached(
    repository: Repository, name: str, key: object, compute: Callable[[], bytes | None]
) -> bytes | None:
    if (saved := read_memo(repository, f"text:{name}", key)) is None:
        write_memo(repository, f"text:{name}", key, saved := [compute()])
    data: bytes | None = saved[0]
    return data
