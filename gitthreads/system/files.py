"""Reads with a size limit, and atomic writes."""

import errno
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gitthreads.errors import FileError

Move = Callable[[str, str], None]


class FileChangedError(FileError):
    """Another program wrote the file after it was read. Its version is in place."""

    def __init__(self, path: str | None = None) -> None:
        cause = "another program is changing the file, so this change was not written"
        super().__init__(cause, path=path, hint="try again when it has stopped")


def open_without_blocking(location: str, flags: int) -> int:
    """Like `os.open`, which would wait for ever on a named pipe."""
    return os.open(location, flags | os.O_NONBLOCK, 0o666)


def open_for_user_only(location: str, flags: int) -> int:
    """The same, for a file that may name a private thread."""
    return os.open(location, flags | os.O_NONBLOCK, 0o600)


def open_folder(location: str) -> int:
    return os.open(location, os.O_RDONLY | os.O_DIRECTORY)


def read_file(location: str, limit: int, shown_as: str | None = None) -> bytes | None:
    """A regular file's bytes, or None when there is no such file."""
    path = shown_as or location
    try:
        descriptor = open_without_blocking(location, os.O_RDONLY)
        try:
            info = os.fstat(descriptor)
            if not stat.S_ISREG(info.st_mode):
                raise FileError("not a regular file", path=path, hint="move it away")
            if info.st_size > limit:
                raise too_large(path, limit)
            data = os.read(descriptor, info.st_size + 1)
            while len(data) != info.st_size and (more := os.read(descriptor, 1 << 20)):
                data += more
            return data
        finally:
            os.close(descriptor)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise as_file_error("read", path, error) from error


def read_plain_file(location: str, limit: int) -> bytes | None:
    """The bytes, or None for a link, an empty file or any failure.

    It makes half the system calls of `read_file`, for hooks that read ten thousand files.
    """
    try:
        descriptor = os.open(location, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            data = os.read(descriptor, 1 << 16)
            if len(data) == 1 << 16:
                data += os.read(descriptor, limit)
        finally:
            os.close(descriptor)
    except OSError:
        return None
    return data if 0 < len(data) <= limit else None


def replace_file(
    location: str,
    data: bytes,
    temporary: str | None,
    move: Move | None = None,
    *,
    sync: bool = True,
    or_beside: bool = True,
) -> None:
    """Replace a file atomically and durably, keeping its permissions.

    It is written as `temporary` first; if that name cannot be used and `or_beside` allows, beside
    `location`. `move` then puts it in place, by default with a rename. Without `sync`, the caller
    calls `sync_folder`.
    """
    folder = os.path.dirname(location) or "."
    mode = _mode_to_keep(location)
    beside = os.path.join(folder, ".gitthreads.tmp")
    try:
        _replace_through(temporary or beside, location, data, mode, move or os.replace)
    except OSError:  # read-only, or on another disk
        if not (temporary and or_beside):
            raise
        _replace_through(beside, location, data, mode, move or os.replace)
    if sync:
        sync_folder(folder)


def too_large(path: str | None, limit: int, subject: str = "the file is") -> FileError:
    size = f"{limit >> 20} MiB" if limit >= 1 << 20 else f"{limit >> 10} KiB"
    return FileError(
        f"{subject} over the limit of {size}",
        path=path,
        hint="keep large text in a file of its own, and refer to that",
    )


def as_file_error(action: str, path: str, error: OSError) -> FileError:
    """An OSError as a FileError, with a hint where there is a usual fix."""
    hints = {
        errno.ENOSPC: "free some disk space and try again",
        errno.EDQUOT: "free some disk space and try again",
        errno.EFBIG: "raise the limit on file size (`ulimit -f`) and try again",
        errno.EROFS: "run this where the file system is writable",
        errno.EACCES: "check the permissions of the file and its folder",
    }
    outcome = "; the file is unchanged" if action == "write" else ""
    return FileError(
        f"cannot {action}: {error.strerror or error}{outcome}",
        path=path,
        hint=hints.get(error.errno or 0),
    )


@contextmanager
def file_errors(action: str, path: str | None = None) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise as_file_error(action, path or error.filename or "a file", error) from error


def _mode_to_keep(location: str) -> int | None:
    try:
        # A rename would replace a read-only file, so ask for the right to write first.
        descriptor = open_without_blocking(location, os.O_WRONLY)
    except FileNotFoundError:
        return None
    try:
        return stat.S_IMODE(os.fstat(descriptor).st_mode)
    finally:
        os.close(descriptor)


def _replace_through(
    temporary: str, location: str, data: bytes, mode: int | None, move: Move
) -> None:
    _remove(temporary)  # a killed writer's
    try:
        try:
            _write_unnamed_then_link(os.path.dirname(location), temporary, data, mode)
        except (AttributeError, OSError):  # not Linux, or a file system without O_TMPFILE
            with open(temporary, "xb", buffering=0) as file:
                _fill(file.fileno(), data, mode)
        move(temporary, location)
    finally:
        _remove(temporary)


def _write_unnamed_then_link(folder: str, path: str, data: bytes, mode: int | None) -> None:
    """The file gets a name only once it is whole, so a kill in mid-write leaves nothing."""
    descriptor = os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
    try:
        _fill(descriptor, data, mode)
        # Any dir_fd makes Python call linkat, which alone can follow the /proc link.
        os.link(f"/proc/self/fd/{descriptor}", path, src_dir_fd=descriptor)
    finally:
        os.close(descriptor)


def _fill(descriptor: int, data: bytes, mode: int | None) -> None:
    if mode is not None:
        os.fchmod(descriptor, mode)
    remaining = memoryview(data)
    while remaining:
        remaining = remaining[os.write(descriptor, remaining) :]
    os.fsync(descriptor)


def sync_folder(folder: str) -> None:
    try:
        descriptor = open_folder(folder)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        return  # some file systems cannot sync a folder, and the rename has happened


def _remove(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)


def discard(location: str) -> None:
    """Remove the file or folder at this place, if there is one."""
    try:
        os.unlink(location)
    except FileNotFoundError:
        return
    except OSError:
        if not os.path.isdir(location):
            raise
        for name in os.listdir(location):
            discard(os.path.join(location, name))
        os.rmdir(location)


def make_folder(folder: str) -> None:
    """Make a folder, even where a stray file has its name."""
    if os.path.isdir(folder):
        return
    try:
        os.makedirs(folder, exist_ok=True)
    except FileExistsError:
        os.unlink(folder)
        os.mkdir(folder)


def names_in(folder: str) -> list[str]:
    """Sorted, and without hidden ones. Empty if the folder cannot be read."""
    try:
        return sorted(name for name in os.listdir(folder) if name[0] != ".")
    except OSError:
        return []
