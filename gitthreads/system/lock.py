"""The lock that every writer takes, and what is needed to honour another tool's lock file."""

import fcntl
import os
import time

from gitthreads.errors import FileError
from gitthreads.system.files import file_errors, open_folder

LOCK_SECONDS = 30.0


class LockTimeoutError(FileError):
    """Another process held the lock for as long as this one would wait."""


class WriteLock:
    """An exclusive lock on a folder: `with WriteLock(repository.root): ...`.

    It dies with its holder and leaves no file. It is not re-entrant, and must be released before
    running a git command whose hooks may call gitthreads.
    """

    def __init__(self, folder: str, seconds: float = LOCK_SECONDS) -> None:
        self._folder = folder
        self._seconds = seconds

    def __enter__(self) -> None:
        with file_errors("lock", self._folder):
            self._descriptor = open_folder(self._folder)
            try:
                self._acquire()
            except BaseException:
                os.close(self._descriptor)
                raise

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
                    raise LockTimeoutError(
                        f"another process has held the lock for {self._seconds:g} s; "
                        "nothing was written",
                        path=self._folder,
                        hint="try again when that process has ended",
                    ) from None
                time.sleep(pause)
                pause = min(pause * 2, 0.02)


def lock_state_folder(folder: str, seconds: float = LOCK_SECONDS) -> WriteLock:
    """The lock on a folder of our own, which is made if it is missing."""
    with file_errors("create", folder):
        os.makedirs(folder, exist_ok=True)
    return WriteLock(folder, seconds)


def create_marker(location: str) -> None:
    """Create a lock file, or raise FileExistsError. As a named pipe, git never lists it."""
    try:
        os.mkfifo(location)
    except OSError:  # not every file system has named pipes
        os.close(os.open(location, os.O_CREAT | os.O_EXCL, 0o666))


def host_name() -> str:
    return os.uname().nodename


def process_exists(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)  # another user's process
    return True
