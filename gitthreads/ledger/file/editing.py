"""Reading the work tree's ledger for a command, and editing it under the lock."""

import os
from collections.abc import Callable

from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.status import sparse_paths
from gitthreads.ledger.errors import LedgerFileError, RefusedValueError
from gitthreads.ledger.file import grammar, storage
from gitthreads.ledger.file.fragments import write_difference
from gitthreads.ledger.file.grammar import LedgerDocument
from gitthreads.ledger.file.lock import LedgerLock
from gitthreads.store.fragments.storage import is_used_for
from gitthreads.store.updating import read_after_git, update_file
from gitthreads.text import shell_word


def read_unless_hidden(repository: Repository, path: str) -> bytes | None:
    """None if there is no ledger. One that a sparse checkout hides is an error."""
    data = storage.read_ledger(repository, path)
    with storage.as_ledger_error():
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
    """Make the edit, and return the ledger as it was before.

    `edit` returns None to change nothing. `is_done` says whether a version already has the edit,
    for when git replaces the file during the write.
    """
    seen = []

    def change(data: bytes | None) -> bytes | None:
        if data is None:
            read_unless_hidden(repository, path)
        seen.append(grammar.parse(data, path))
        edited = edit(seen[-1])
        if edited and len(edited) > storage.SIZE_LIMIT:
            raise RefusedValueError(
                f"this would take the ledger over its limit of {storage.SIZE_LIMIT >> 20} MiB",
                path=path,
                hint="move old hits to another file",
            )
        return edited

    with LedgerLock(repository, path).held(), storage.as_ledger_error():
        if os.path.isabs(path) or not is_used_for(repository, path, ledger=True):
            update_file(
                repository,
                storage.location_of(repository, path),
                path,
                change,
                has_change=lambda data: is_done(grammar.parse(data, path)),
                size_limit=storage.SIZE_LIMIT,
            )
        else:
            before = read_after_git(repository, lambda: storage.read_ledger(repository, path))
            if (after := change(before)) is not None:
                write_difference(repository, path, before, after)
    return seen[-1]
