"""Where the ledger is. Cheap to import."""

import os

from gitthreads.config import environment
from gitthreads.errors import FileError
from gitthreads.git.repository import Repository, confined
from gitthreads.store import paths
from gitthreads.store.fragments import folder as fragments

DEFAULT_PATH = paths.LEDGER


def ledger_path(repository: Repository, chosen: str | os.PathLike[str] | None = None) -> str:
    """`chosen`, else ADB_PATTERN_LEDGER, else the default; a relative one counts from the root.

    The result is root-relative, and absolute only when the user named a file outside the work tree.
    """
    named = os.fspath(chosen or environment.LEDGER_PATH.read() or DEFAULT_PATH)
    root = os.path.join(repository.root, "")
    written = os.path.normpath(repository.path(named))
    real = os.path.realpath(written)
    if written.startswith(root) and real != written:
        try:
            confined(repository, inside := written.removeprefix(root))
        except FileError:
            return inside  # left unresolved, so that reading it is refused
        real = real if real.startswith(root) else written
    return real.removeprefix(root)


def versioned(path: str) -> list[str]:
    """The path as a list to give to git, which is empty for a ledger outside the work tree."""
    return [] if os.path.isabs(path) else [path]


def has_ledger(repository: Repository, path: str) -> bool:
    """Until the first fold, there may be only fragments."""
    exists = os.path.lexists(repository.path(path))
    return exists or bool(fragments.fragment_paths(repository, path, ledger=True))
