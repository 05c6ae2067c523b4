"""Keeping the search database on disk when that works, and in memory when it does not.

SQLite has no checksums, so a damaged page can give a wrong answer without an error. A finished
file is therefore sealed with a modification time long past. Any later write breaks the seal,
whether it is another program's or that of a search that was killed, and the file is rebuilt.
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

    Result = TypeVar("Result")

_SEAL_SECONDS = 1_000_000_000
_WAIT_SECONDS = 10.0
# What SQLite and marshal raise for a damaged file.
_CORRUPTION_ERRORS = (
    sqlite3.Error,
    OSError,
    EOFError,
    ValueError,
    TypeError,
    LookupError,
    MemoryError,
)


def with_database(repository: Repository, query: Callable[[Database], Result]) -> Result:
    """Run `query` on the saved database. If that fails, try a new one, then one in memory."""
    folder = os.path.join(repository.cache_dir, "search")
    location = os.path.join(folder, "index.sqlite")
    try:
        make_folder(folder)
        with WriteLock(folder, _WAIT_SECONDS):
            try:
                return Database(location).run(query)
            except _CORRUPTION_ERRORS:
                discard(location)
                return Database(location).run(query)
    except (FileError, *_CORRUPTION_ERRORS):
        pass
    try:
        return Database(None).run(query)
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

    def run(self, query: Callable[[Database], Result]) -> Result:
        version = code_fingerprint() % 2**31
        try:
            self.read("PRAGMA temp_store = MEMORY")
            if self.is_new:
                self.write(f"PRAGMA user_version = {version}")
            elif self.read("PRAGMA user_version") != [(version,)]:
                raise ValueError("another release made this database")
            result = query(self)
            if self._writing:
                self._connection.execute("COMMIT")
                if self._unsealed is not None:
                    _seal(self._unsealed)
            return result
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
            # The file is read-only. Updating a copy in memory beats reading every thread.
            saved, self._connection = self._connection, sqlite3.connect(":memory:")
            try:
                saved.backup(self._connection)
            finally:
                saved.close()
        self.read("PRAGMA journal_mode = OFF")  # the seal detects a half-done write
        self.read("BEGIN")
        self._writing = True


def _is_sealed(location: str) -> bool:
    try:
        info = os.lstat(location)
    except FileNotFoundError:
        return False
    return stat.S_ISREG(info.st_mode) and info.st_mtime == _SEAL_SECONDS


def _unseal(location: str) -> int | None:
    """Break the seal and sync, so that a power cut cannot leave a half-written file sealed.

    Returns None if the file is read-only. Otherwise returns a descriptor, with which to seal the
    same file later even if another has taken its name.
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
