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
from gitthreads.store.cache.digests import other_caches
from gitthreads.store.cache.sections import code_fingerprint, discard, make_folder
from gitthreads.system.lock import WriteLock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    Result = TypeVar("Result")

_SEAL_SECONDS = 1_000_000_000
_WAIT_SECONDS = 10.0
_NAME = "search/index.sqlite"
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


def with_database(
    repository: Repository, query: Callable[[Database], Result], *, wait: bool = True
) -> Result:
    """Run `query` on the saved database. If that fails, try a new one, then one in memory.

    Without `wait`, a database that another process holds is read as it stands.
    """
    location = os.path.join(repository.cache_dir, _NAME)
    folder = os.path.dirname(location)
    try:
        make_folder(folder)
        with WriteLock(folder, _WAIT_SECONDS if wait else 0):
            try:
                if not os.path.lexists(location):
                    _copy_from_another_worktree(repository, location)
                return Database(location).run(query)
            except _CORRUPTION_ERRORS:
                discard(location)
                return Database(location).run(query)
    except (FileError, *_CORRUPTION_ERRORS):
        pass
    if not wait and (results := as_it_stands(repository, query)):
        return results[0]
    try:
        return Database(None).run(query)
    except sqlite3.Error as error:
        hint = "use a Python whose SQLite has FTS5" if "fts5" in str(error) else None
        raise FileError(f"cannot search: SQLite says: {error}", hint=hint) from error


def has_index(repository: Repository) -> bool:
    """One must be updated even when no thread is left, or it would keep the last one's text."""
    return os.path.exists(os.path.join(repository.cache_dir, _NAME))


def as_it_stands(
    repository: Repository, query: Callable[[Database], Result], *, over_bytes: int = 0
) -> list[Result]:
    """The result from the saved database, with no lock and no update. Empty if there is none."""
    location = os.path.join(repository.cache_dir, _NAME)
    try:
        if (version := _sealed_version(location)) and os.path.getsize(location) > over_bytes:
            result = Database(location, frozen=True).run(query)
            return [result] if _sealed_version(location) == version else []
    except _CORRUPTION_ERRORS:
        pass
    return []


class Database:
    """One use of the database at `location`, or of one in memory.

    The caller holds the lock, unless it is `frozen`, which means that it is only read.
    """

    def __init__(self, location: str | None, *, frozen: bool = False) -> None:
        self._location = location
        self.frozen = frozen
        self.is_saved = location is not None
        self._purging = False
        self._writing = False
        self._unsealed: int | None = None
        self.is_new = location is None or not (frozen or _sealed_version(location))
        if location and self.is_new:
            discard(location)
            os.close(os.open(location, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o666))
        if location and frozen:  # `immutable` takes no lock of SQLite's, which would fail a writer
            location = f"file:%{os.fsencode(location).hex('%')}?immutable=1"
        self._connection = sqlite3.connect(
            location or ":memory:", timeout=0, isolation_level=None, uri=frozen
        )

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
                    if self._purging:
                        self.read("PRAGMA temp_store = FILE")  # the copy is as large as the index
                        self.read("VACUUM")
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

    def purge(self, *tables: str) -> None:
        """Leave no trace of deleted rows, which stay in FTS5's segments and in pages' gaps."""
        for table in tables:
            self.write(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
        self._purging = True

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
        self.read("PRAGMA secure_delete = ON")
        self.read("BEGIN")
        self._writing = True


def _sealed_version(location: str) -> tuple[int, int] | None:
    """A value that changes with any write, or None unless the file is sealed."""
    try:
        info = os.lstat(location)
    except FileNotFoundError:
        return None
    is_sealed = stat.S_ISREG(info.st_mode) and info.st_mtime == _SEAL_SECONDS
    return (info.st_ino, info.st_ctime_ns) if is_sealed else None


def _copy_from_another_worktree(repository: Repository, location: str) -> None:
    """The copy is sealed only if nobody wrote to the original meanwhile."""
    for source in other_caches(repository, _NAME):
        if (version := _sealed_version(source)) and _is_this_releases(source):
            import shutil

            shutil.copyfile(source, location)
            if _sealed_version(source) == version and (copy := _unseal(location)) is not None:
                _seal(copy)
                os.close(copy)
                return


def _is_this_releases(location: str) -> bool:
    try:
        return Database(location, frozen=True).run(lambda _: True)
    except _CORRUPTION_ERRORS:
        return False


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
