"""Reading the work tree's ledger for a command, and editing it under the lock."""

import os
from collections.abc import Callable

from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.status import sparse_paths
from gitthreads.ledger.errors import LedgerFileError
from gitthreads.ledger.file import grammar, storage
from gitthreads.ledger.file.grammar import LedgerDocument
from gitthreads.ledger.file.lock import LedgerLock
from gitthreads.text import shell_word


def read_unless_hidden(repository: Repository, path: str) -> bytes | None:
    """None if there is no ledger. One that a sparse checkout hides is an error."""
    data = storage.read_ledger(repository, path)
    with storage.AsLedgerError():
        if data is None and not os.path.isabs(path) and sparse_paths(repository, path):
            folder = shell_word(os.path.dirname(path) or path)
            raise LedgerFileError(
                "a sparse checkout leaves the ledger out",
                path=path,
                hint=f"run `git sparse-checkout add {folder}`",
            )
    return data


def edit_ledger(
    repository: Repository,
    path: str,
    edit: Callable[[LedgerDocument], bytes | None],
    is_done: Callable[[LedgerDocument], bool],
) -> LedgerDocument:
    """Make the edit, and return the ledger that it was made to."""
    seen = []

    def change(data: bytes | None) -> bytes | None:
        if data is None:
            read_unless_hidden(repository, path)
        seen.append(grammar.parse(data, path))
        return edit(seen[-1])

    with LedgerLock(repository, path).held():
        storage.update_ledger(
            repository, path, change, lambda data: is_done(grammar.parse(data, path))
        )
    return seen[-1]
