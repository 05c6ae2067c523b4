"""Locking the ledger against gitthreads (flock) and ai-dev-baseline (`patterns.md.lock`).

That tool locks by making a folder of that name. While gitthreads writes, it keeps a marker there,
which makes the other's mkdir fail. The marker is made only under the flock, so whoever holds the
flock and finds one knows that its writer died: a kill never leaves gitthreads locked out.
"""

import os
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gitthreads.config import environment
from gitthreads.git.repository import Repository
from gitthreads.ledger.errors import LedgerFileError, LockHeldError
from gitthreads.ledger.file.storage import as_ledger_error, location_of
from gitthreads.system.files import file_errors
from gitthreads.system.lock import WriteLock, create_marker, host_name, process_exists
from gitthreads.text import one_line

ABANDONED_SECONDS = 300


class LedgerLock:
    def __init__(self, repository: Repository, path: str) -> None:
        self._shown_as = f"{path}.lock"
        self._location = f"{location_of(repository, path)}.lock"
        self._folder = os.path.dirname(self._location)
        # A ledger outside the work tree may serve several repositories.
        self._flocked = self._folder if os.path.isabs(path) else repository.root

    @contextmanager
    def held(self) -> Iterator[None]:
        seconds = environment.LEDGER_LOCK_WAIT.read()
        deadline = time.monotonic() + seconds
        with as_ledger_error(), file_errors("lock", self._shown_as):
            os.makedirs(self._folder, exist_ok=True)
            while True:
                with WriteLock(self._flocked):
                    try:
                        self._clear()
                        create_marker(self._location)
                    except FileExistsError:
                        continue  # taken just now
                    except LockHeldError as held:
                        if time.monotonic() >= deadline:
                            message = f"{held.message}; waited {seconds:g} s and wrote nothing"
                            raise LedgerFileError(message, path=held.path, hint=held.hint) from None
                    else:
                        try:
                            yield
                            return
                        finally:
                            with suppress(FileNotFoundError):
                                os.unlink(self._location)
                time.sleep(0.05)  # without the flock, which thread writers need too

    def reclaim(self) -> bool:
        if not os.path.lexists(self._location):
            return False
        with as_ledger_error(), file_errors("lock", self._shown_as), WriteLock(self._flocked):
            return self._clear()

    def _clear(self) -> bool:
        """Remove an abandoned lock, and say whether there was one. The flock is held."""
        try:
            info = os.lstat(self._location)
        except FileNotFoundError:
            return False
        if stat.S_ISFIFO(info.st_mode) or (stat.S_ISREG(info.st_mode) and not info.st_size):
            os.unlink(self._location)
            return True
        if reason := self._why_not_abandoned(time.time() - info.st_mtime):
            raise LockHeldError(
                f"the ledger is locked: {reason}",
                path=self._shown_as,
                hint="try again, or remove the lock by hand if nothing is writing",
            )
        # Renamed first, so that a lock taken during the removal is not removed with it.
        stale = f"{self._location}.stale.{os.getpid()}"
        with suppress(FileNotFoundError):
            os.rename(self._location, stale)
            shutil.rmtree(stale)
        return True

    def _why_not_abandoned(self, age: float) -> str | None:
        if age <= ABANDONED_SECONDS:
            return f"the lock is only {max(0, int(age))} s old"
        host, _, pid = self._owner().partition("\t")
        if not (pid.isascii() and pid.isdigit() and len(pid) < 10):
            return "the lock does not name its owner"
        if host != host_name():
            return f"its owner is on another host, {one_line(host, 60)}"
        if not process_exists(int(pid)):
            return None
        return f"its owner, process {pid}, is still running"

    def _owner(self) -> str:
        meta = os.path.join(self._location, "meta")
        if os.path.islink(self._location) or not os.path.isfile(meta):
            return ""
        try:
            with open(meta, encoding="utf-8", errors="replace") as file:
                return file.readline(512).strip()
        except OSError:
            return ""
