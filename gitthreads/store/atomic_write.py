"""Atomic writes that leave no temporary file in the work tree."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from zlib import crc32

from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.system.files import (
    FileChangedError,
    as_file_error,
    file_errors,
    replace_file,
    sync_folder,
)
from gitthreads.system.swap import swap_in

_WRITES_AT_ONCE = 4


def write_file(location: str, data: bytes, shown_as: str | None = None) -> None:
    """Replace a file atomically. The caller holds the lock, and has resolved symbolic links."""
    with file_errors("write", shown_as or location):
        os.makedirs(os.path.dirname(location) or ".", exist_ok=True)
        replace_file(location, data, _temporary_name(location))


def write_if_unchanged(
    location: str, data: bytes, expected: bytes | None, shown_as: str | None = None
) -> None:
    """Like `write_file`, for a file that must still hold `expected`, or with None be absent."""
    move = partial(swap_in, data=data, expected=expected)
    try:
        os.makedirs(os.path.dirname(location) or ".", exist_ok=True)
        replace_file(location, data, _temporary_name(location), move)
    except (FileChangedError, FileNotFoundError):  # git removes a folder that it has emptied
        raise FileChangedError(shown_as or location) from None
    except OSError as error:
        raise as_file_error("write", shown_as or location, error) from error


def write_unchanged_files(
    repository: Repository, files: Mapping[str, tuple[bytes, bytes]]
) -> set[str]:
    """`write_if_unchanged` for many locations, each with its (data, expected); faster than a loop.

    Returns those that were written. To learn why another was not, write it alone.
    """
    written = set()

    def write(temporary: str, location: str) -> None:
        data, expected = files[location]
        move = partial(swap_in, data=data, expected=expected)
        with suppress(FileChangedError, OSError):
            replace_file(location, data, temporary, move, sync=False, or_beside=False)
            written.add(location)

    # The time goes in waiting for the disk. No two writes may share a temporary name, as they
    # would beside the files.
    by_name = {_name_in(repository.git_dir, location): location for location in files}
    with suppress(RuntimeError):  # there is no pool once the main thread ends, or past `ulimit -u`
        from concurrent.futures import ThreadPoolExecutor  # heavy, and only a fold needs it

        with ThreadPoolExecutor(_WRITES_AT_ONCE) as pool:
            list(pool.map(write, by_name, by_name.values()))
    for folder in set(map(os.path.dirname, written)):
        sync_folder(folder)
    return written


def _temporary_name(location: str) -> str | None:
    """A name in the git dir, so that what a killed writer leaves never shows in `git status`."""
    try:
        return _name_in(Repository.discover(os.path.dirname(location)).git_dir, location)
    except UsageError:
        return None


def _name_in(git_dir: str, location: str) -> str:
    return os.path.join(git_dir, f"gitthreads-{crc32(os.fsencode(location)):x}.tmp")
