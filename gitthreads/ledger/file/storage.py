"""The ledger's bytes, in the work tree or in a commit. Cheap to import."""

import os
from collections.abc import Callable

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository, confined
from gitthreads.ledger.errors import LedgerFileError, RefusedValueError
from gitthreads.system.files import read_file, too_large

SIZE_LIMIT = 32 << 20


class AsLedgerError:
    """A context manager that re-raises a plain FileError with the ledger's exit code."""

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _trace: object) -> None:
        if isinstance(error, FileError) and error.exit_code == FileError.exit_code:
            raise LedgerFileError(
                error.message, path=error.path, line=error.line, hint=error.hint
            ) from error


def location_of(repository: Repository, path: str) -> str:
    with AsLedgerError():
        return path if os.path.isabs(path) else confined(repository, path)


def read_ledger(repository: Repository, path: str) -> bytes | None:
    with AsLedgerError():
        return read_file(location_of(repository, path), SIZE_LIMIT, path)


def read_ledger_at(repository: Repository, revision: str, path: str) -> bytes | None:
    from gitthreads.git.refs import read_at

    if os.path.isabs(path):  # outside the work tree, so in no commit
        return None
    with AsLedgerError():
        data = read_at(repository, revision, path)
        if data and len(data) > SIZE_LIMIT:
            raise too_large(f"{revision}:{path}", SIZE_LIMIT)
        return data


def update_ledger(
    repository: Repository,
    path: str,
    change: Callable[[bytes | None], bytes | None],
    has_change: Callable[[bytes], bool],
) -> None:
    """See `update_file`. The caller holds the ledger's lock."""
    from gitthreads.store.updating import update_file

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
        update_file(repository, location, path, within_limit, has_change=has_change)
