"""Bounded reads, atomic writes and the lock that every writer takes."""

from __future__ import annotations

import fcntl
import os
import stat
import time

from gitthreads.errors import FileError, UsageError
from gitthreads.git.repository import Repository

LOCK_SECONDS = 30.0


class WriteLock:
    """An exclusive lock on a folder: `with WriteLock(repository.root): ...`.

    It dies with its holder and leaves no file. It is not re-entrant, and must be released before
    running a git command whose hooks may call gitthreads.
    """

    def __init__(self, folder: str, seconds: float = LOCK_SECONDS) -> None:
        self._folder = folder
        self._seconds = seconds

    def __enter__(self) -> None:
        try:
            self._descriptor = os.open(self._folder, os.O_RDONLY)
            try:
                self._acquire()
            except BaseException:
                os.close(self._descriptor)
                raise
        except OSError as error:
            raise failure("lock", self._folder, error) from error

    def __exit__(self, *_: object) -> None:
        os.close(self._descriptor)

    def _acquire(self) -> None:
        deadline = time.monotonic() + self._seconds
        pause = 0.001
        while True:
            try:
                return fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise FileError(
                        f"another process has held the lock for {self._seconds:g} s; "
                        "nothing was written",
                        path=self._folder,
                        hint="try again when that process has ended",
                    ) from None
                time.sleep(pause)
                pause = min(pause * 2, 0.02)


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


def read_file(location: str, limit: int, shown_as: str | None = None) -> bytes | None:
    """A regular file's bytes, or None when there is no such file."""
    path = shown_as or location
    try:
        # Without O_NONBLOCK, opening a named pipe would wait for ever.
        descriptor = os.open(location, os.O_RDONLY | os.O_NONBLOCK)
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
        raise failure("read", path, error) from error


def write_file(location: str, data: bytes, shown_as: str | None = None) -> None:
    """Replace a file whole or not at all, durably, keeping its permissions.

    The caller holds a lock that covers the file, and has resolved any symbolic link.
    """
    folder = os.path.dirname(location) or "."
    try:
        os.makedirs(folder, exist_ok=True)
        mode = _mode_to_keep(location)
        try:
            _replace_through(_out_of_sight(location), location, data, mode)
        except (OSError, UsageError):  # no git dir, a read-only one, or on another disk
            _replace_through(os.path.join(folder, ".gitthreads.tmp"), location, data, mode)
    except OSError as error:
        raise failure("write", shown_as or location, error) from error
    _sync_folder(folder)


def too_large(path: str | None, limit: int, subject: str = "the file is") -> FileError:
    size = f"{limit >> 20} MiB" if limit >= 1 << 20 else f"{limit >> 10} KiB"
    return FileError(
        f"{subject} over the limit of {size}",
        path=path,
        hint="keep large text in a file of its own, and refer to that",
    )


def failure(action: str, path: str, error: OSError) -> FileError:
    import errno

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


def _mode_to_keep(location: str) -> int | None:
    try:
        # A rename would replace a read-only file, so ask for the right to write first.
        descriptor = os.open(location, os.O_WRONLY | os.O_NONBLOCK)
    except FileNotFoundError:
        return None
    try:
        return stat.S_IMODE(os.fstat(descriptor).st_mode)
    finally:
        os.close(descriptor)


def _out_of_sight(location: str) -> str:
    """A name in the git dir, so that what a killed writer leaves never shows in `git status`."""
    from zlib import crc32

    git_dir = Repository.discover(os.path.dirname(location)).git_dir
    return os.path.join(git_dir, f"gitthreads-{crc32(os.fsencode(location)):x}.tmp")


def _replace_through(temporary: str, location: str, data: bytes, mode: int | None) -> None:
    _remove(temporary)  # a killed writer's
    try:
        try:
            _write_unnamed_then_link(os.path.dirname(location), temporary, data, mode)
        except (AttributeError, OSError):  # not Linux, or a file system without O_TMPFILE
            with open(temporary, "xb", buffering=0) as file:
                _fill(file.fileno(), data, mode)
        os.replace(temporary, location)
    except BaseException:
        _remove(temporary)
        raise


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


def _sync_folder(folder: str) -> None:
    try:
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
    except OSError:
        return  # some file systems cannot sync a folder, and the rename has happened


def _remove(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)
