"""Paths that stay inside the work tree, and writes that leave no temporary file there."""

import os

from gitthreads.errors import FileError, UsageError
from gitthreads.git.repository import Repository
from gitthreads.system.files import failure, replace_file


def confined(repository: Repository, path: str) -> str:
    """The real location of a root-relative path, unless a link leads it out of the work tree."""
    real = repository.root  # which is real already, so most paths need no resolving
    for name in path.split("/"):
        real = f"{real}/{name}"
        if name in ("", ".", "..") or name.lower() == ".git" or os.path.islink(real):
            break
    else:
        return real
    real = os.path.realpath(repository.path(path))
    inside = real.removeprefix(os.path.join(repository.root, ""))
    if inside == real or ".git" in inside.lower().split(os.sep):
        raise FileError(
            "a symbolic link leads out of the repository, so it is neither read nor written",
            path=path,
            hint="replace the link with what it points to",
        )
    return real


def write_file(location: str, data: bytes, shown_as: str | None = None) -> None:
    """Replace a file atomically. The caller holds the lock, and has resolved symbolic links."""
    try:
        os.makedirs(os.path.dirname(location) or ".", exist_ok=True)
        replace_file(location, data, _temporary_name(location))
    except OSError as error:
        raise failure("write", shown_as or location, error) from error


def _temporary_name(location: str) -> str | None:
    """A name in the git dir, so that what a killed writer leaves never shows in `git status`."""
    from zlib import crc32

    try:
        git_dir = Repository.discover(os.path.dirname(location)).git_dir
    except UsageError:
        return None
    return os.path.join(git_dir, f"gitthreads-{crc32(os.fsencode(location)):x}.tmp")
