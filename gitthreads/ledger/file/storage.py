"""Reading the ledger's bytes, in the work tree or in a commit. Hooks import this."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from gitthreads.errors import FileError, recast
from gitthreads.git.refs import read_with_tree
from gitthreads.git.repository import Repository, confined
from gitthreads.ledger.errors import LedgerFileError
from gitthreads.ledger.file.unfolded import in_commit, in_work_tree
from gitthreads.store.fragments import folder as fragments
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


def has_ledger(repository: Repository, path: str) -> bool:
    """Until the first fold, there may be only fragments."""
    exists = os.path.lexists(repository.path(path))
    return exists or bool(fragments.fragment_paths(repository, path, ledger=True))


def read_ledger(repository: Repository, path: str) -> bytes | None:
    """With its fragments applied."""
    if not os.path.lexists(repository.path(fragments.FOLDER)):
        return read_ledger_file(repository, path)
    with as_ledger_error():
        return in_work_tree(repository, path, lambda: read_ledger_file(repository, path))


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
        return in_commit(repository, path, data, tree)
