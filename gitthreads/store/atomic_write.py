"""Atomic writes that leave no temporary file in the work tree."""

import os

from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.system.files import FileChangedError, as_file_error, replace_file


def write_file(location: str, data: bytes, shown_as: str | None = None) -> None:
    """Replace a file atomically. The caller holds the lock, and has resolved symbolic links."""
    try:
        os.makedirs(os.path.dirname(location) or ".", exist_ok=True)
        replace_file(location, data, _temporary_name(location))
    except OSError as error:
        raise as_file_error("write", shown_as or location, error) from error


def write_if_unchanged(
    location: str, data: bytes, expected: bytes | None, shown_as: str | None = None
) -> None:
    """Like `write_file`, for a file that must still hold `expected`, or with None be absent."""
    from gitthreads.system.swap import swap_in

    def move(temporary: str, location: str) -> None:
        swap_in(temporary, location, data, expected)

    try:
        os.makedirs(os.path.dirname(location) or ".", exist_ok=True)
        replace_file(location, data, _temporary_name(location), move)
    except (FileChangedError, FileNotFoundError):  # git removes a folder that it has emptied
        raise FileChangedError(shown_as or location) from None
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
