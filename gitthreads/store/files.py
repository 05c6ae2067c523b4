"""Atomic writes that leave no temporary file in the work tree."""

import os

from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.system.files import as_file_error, replace_file


def write_file(location: str, data: bytes, shown_as: str | None = None) -> None:
    """Replace a file atomically. The caller holds the lock, and has resolved symbolic links."""
    try:
        os.makedirs(os.path.dirname(location) or ".", exist_ok=True)
        replace_file(location, data, _temporary_name(location))
    except OSError as error:
        raise as_file_error("write", shown_as or location, error) from error


def _temporary_name(location: str) -> str | None:
    """A name in the git dir, so that what a killed writer leaves never shows in `git status`."""
    from zlib import crc32

    try:
        git_dir = Repository.discover(os.path.dirname(location)).git_dir
    except UsageError:
        return None
    return os.path.join(git_dir, f"gitthreads-{crc32(os.fsencode(location)):x}.tmp")
