"""The ledger's bytes, in the work tree or in a commit. Cheap to import."""

import os
from collections.abc import Callable

from gitthreads.errors import FileError, recast
from gitthreads.git.repository import Repository, confined
from gitthreads.ledger.errors import LedgerFileError, RefusedValueError
from gitthreads.store.fragments import folder as fragments
from gitthreads.system.files import read_file, too_large

SIZE_LIMIT = 32 << 20


class AsLedgerError:
    """A context manager that re-raises a plain FileError with the ledger's exit code."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, FileError) and error.exit_code == FileError.exit_code:
            raise recast(error, LedgerFileError) from error


def location_of(repository: Repository, path: str) -> str:
    with AsLedgerError():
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
    from gitthreads.ledger.file.unfolded import in_work_tree

    with AsLedgerError():
        return in_work_tree(repository, path, lambda: read_ledger_file(repository, path))


def read_ledger_file(repository: Repository, path: str) -> bytes | None:
    with AsLedgerError():
        return read_file(location_of(repository, path), SIZE_LIMIT, path)


def read_ledger_at(repository: Repository, revision: str, path: str) -> bytes | None:
    from gitthreads.git.refs import read_with_tree

    if os.path.isabs(path):  # outside the work tree, so in no commit
        return None
    with AsLedgerError():
        data, tree = read_with_tree(repository, revision, path, fragments.FOLDER)
        if data and len(data) > SIZE_LIMIT:
            raise too_large(f"{revision}:{path}", SIZE_LIMIT)
        if tree is None:
            return data
        from gitthreads.ledger.file.unfolded import in_commit

        return in_commit(repository, path, data, tree)


def update_ledger(
    repository: Repository,
    path: str,
    change: Callable[[bytes | None], bytes | None],
    has_change: Callable[[bytes], bool],
) -> None:
    """See `update_file`. The caller holds the ledger's lock."""
    from gitthreads.store.updating import read_after_git, update_file

    def within_limit(current: bytes | None) -> bytes | None:
        data = change(current)
        if data and len(data) > SIZE_LIMIT:
            raise RefusedValueError(
                f"this would take the ledger over its limit of {SIZE_LIMIT >> 20} MiB",
                path=path,
                hint="move old hits to another file",
            )
        return data

    with AsLedgerError():
        location = location_of(repository, path)
        if os.path.isabs(path) or not fragments.is_used_for(repository, path, ledger=True):
            update_file(
                repository,
                location,
                path,
                within_limit,
                has_change=has_change,
                size_limit=SIZE_LIMIT,
            )
            return
        from gitthreads.ledger.file.fragments import write_difference

        before = read_after_git(repository, lambda: read_ledger(repository, path))
        if (after := within_limit(before)) is not None:
            write_difference(repository, path, before, after)
