"""Keeping the search database on disk when that works, and in memory when it does not.

SQLite has no checksums, so a damaged page can give a wrong answer without an error. A finished
file is therefore sealed with a modification time long past. Any later write breaks the seal,
whether it is another program's or that of a search that was killed, and the file is made anew.
"""

from __future__ import annotations

import os
import sqlite3
import stat

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.store.cache.sections import code_fingerprint, discard, make_folder
from gitthreads.system.lock import WriteLock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Answer = TypeVar("Answer")

_SEAL_SECONDS = 1_000_000_000
_WAIT_SECONDS = 10.0
# What SQLite, or marshal on a value from it, makes of a damaged file.
_DAMAGE = (sqlite3.Error, OSError, EOFError, ValueError, TypeError, LookupError, MemoryError)


def consult(repository: Repository, ask: Callable[[Database], Answer]) -> Answer:
    """Run `ask` on the saved database, failing that on a new one, failing that in memory."""
    folder = os.path.join(repository.cache_dir, "search")
    location = os.path.join(folder, "index.sqlite")
    try:
        make_folder(folder)
        with WriteLock(folder, _WAIT_SECONDS):
            try:
                return Database(location).answer(ask)
            except _DAMAGE:
                discard(location)
                return Database(location).answer(ask)
    except (FileError, *_DAMAGE):
        pass
    try:
        return Database(None).answer(ask)
    except sqlite3.Error as error:
        hint = "use a Python whose SQLite has FTS5" if "fts5" in str(error) else None
        raise FileError(f"cannot search: SQLite says: {error}", hint=hint) from error


class Database:
    """One use of the database at `location`, or of one in memory. The caller holds the lock."""

    def __init__(self, location: str | None) -> None:
        self._location = location
        self._writing = False
        self._unsealed: int | None = None
        self.is_new = location is None or not _is_sealed(location)
        if location and self.is_new:
            discard(location)
            os.close(os.open(location, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666))
        self._connection = sqlite3.connect(location or ":memory:", timeout=0, isolation_level=None)

    def answer(self, ask: Callable[[Database], Answer]) -> Answer:
        version = code_fingerprint() % 2**31
        try:
            self.read("PRAGMA temp_store = MEMORY")
            if self.is_new:
                self.write(f"PRAGMA user_version = {version}")
            elif self.read("PRAGMA user_version") != [(version,)]:
                raise ValueError("another release made this database")
            answer = ask(self)
            if self._writing:
                self._connection.execute("COMMIT")
                if self._unsealed is not None:
                    _seal(self._unsealed)
            return answer
        finally:
            self._connection.close()
            if self._unsealed is not None:
                os.close(self._unsealed)

    def read(self, statement: str, *values: object) -> list[Any]:
        return self._connection.execute(statement, values).fetchall()

    def write(self, statement: str, *values: object) -> int:
        """Run a statement that changes something, and give the key of the row it added."""
        if not self._writing:
            self._begin()
        return self._connection.execute(statement, values).lastrowid or 0

    def _begin(self) -> None:
        self._unsealed = _unseal(self._location) if self._location else None
        if self._location and self._unsealed is None:
            # An index that is nearly current still spares reading every thread.
            saved, self._connection = self._connection, sqlite3.connect(":memory:")
            try:
                saved.backup(self._connection)
            finally:
                saved.close()
        self.read("PRAGMA journal_mode = OFF")  # the seal does a journal's work
        self.read("BEGIN")
        self._writing = True


def _is_sealed(location: str) -> bool:
    try:
        info = os.lstat(location)
    except FileNotFoundError:
        return False
    return stat.S_ISREG(info.st_mode) and info.st_mtime == _SEAL_SECONDS


def _unseal(location: str) -> int | None:
    """Durably, so that no power cut leaves half a write under a seal. None if it is read-only.

    The descriptor is for sealing this very file, whatever has its name by then.
    """
    try:
        descriptor = os.open(location, os.O_WRONLY)
    except OSError:
        return None
    try:
        os.utime(descriptor)
        os.fsync(descriptor)
    except OSError:
        os.close(descriptor)
        return None
    return descriptor


def _seal(descriptor: int) -> None:
    try:
        os.utime(descriptor, (_SEAL_SECONDS, _SEAL_SECONDS))
    except OSError:
        return  # another user's file: the next search makes its own
