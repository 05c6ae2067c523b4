"""Keeping the database on disk when that works, and in memory when it does not.

Nobody waits for a writer: whoever cannot take the lock, or cannot write, updates a copy in memory.

SQLite has no checksums, so a damaged page can give a wrong answer without an error. Each commit is
therefore sealed with a modification time long past. Any other write breaks the seal, whether it is
another program's or that of a process that was killed, and the file is made anew.
"""

import os
import sqlite3
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.index.version import code_version
from gitthreads.system.files import discard, make_folder, open_without_blocking
from gitthreads.system.lock import WriteLock

NAME = "index.sqlite"
# What SQLite and marshal raise for a file that is damaged or cannot be used.
FAILURES = (sqlite3.Error, OSError, EOFError, ValueError, TypeError, LookupError, MemoryError)

_SEAL_SECONDS = 1_000_000_000
# SQLite keeps readers out only while a commit is written, and a commit out while a query runs.
_BUSY_SECONDS = 0.25
_NO_DAMAGE = ("BUSY", "LOCKED", "FULL", "IOERR", "READONLY", "CANTOPEN", "PERM")

# A file gets a new id whenever it is read again. Paths are bytes, and blobs are marshal's.
_SCHEMA = """
    CREATE TABLE state (name PRIMARY KEY, value) WITHOUT ROWID;
    CREATE TABLE files (
        id INTEGER PRIMARY KEY AUTOINCREMENT, source, path, stamp, digest, whole,
        UNIQUE (path, source)
    );
    CREATE INDEX files_by_whole ON files (whole) WHERE whole;
    CREATE INDEX unsettled_files ON files (source) WHERE stamp = 0;
    CREATE TABLE threads (file INTEGER PRIMARY KEY, source, path, status, age, weight);
    CREATE TABLE summaries (file INTEGER PRIMARY KEY, summary);
    CREATE TABLE statements (file INTEGER PRIMARY KEY, data);
    CREATE TABLE facts (name, file, value, PRIMARY KEY (name, file)) WITHOUT ROWID;
    CREATE INDEX facts_by_file ON facts (file);
    CREATE TABLE citations (file, name, rank, fingerprint);
    CREATE INDEX citations_by_file ON citations (file);
    CREATE INDEX citations_by_name ON citations (name);
    CREATE TABLE index_rows (place, file, text, PRIMARY KEY (place, file)) WITHOUT ROWID;
    CREATE INDEX index_rows_by_file ON index_rows (file);
    CREATE TABLE text_to_add (kind, file, PRIMARY KEY (kind, file)) WITHOUT ROWID;
    CREATE TABLE text_to_remove (file INTEGER PRIMARY KEY);
    CREATE TABLE memos (name PRIMARY KEY, data);
"""


class Database:
    """A connection to this worktree's database. Without `create`, a missing one is not made."""

    def __init__(self, repository: Repository, *, create: bool = True) -> None:
        self._repository = repository
        self._location = os.path.join(repository.cache_dir, NAME)
        self._inode: int | None = None  # of the saved file, unless this is in memory
        self._descriptor: int | None = None  # of the same, while writing
        try:
            self._connection = self._open_saved() or self._make_saved(create)
        except (FileError, *FAILURES):
            self._connection = self._in_memory()

    @property
    def is_saved(self) -> bool:
        return self._inode is not None

    def read(self, statement: str, *values: object) -> list[Any]:
        return self._connection.execute(statement, values).fetchall()

    def write(self, statement: str, *values: object) -> int:
        """Inside `writing`. Gives the id of the row that it added."""
        return self._connection.execute(statement, values).lastrowid or 0

    def write_many(self, statement: str, rows: Iterable[tuple[object, ...]]) -> None:
        self._connection.executemany(statement, rows)

    def get_state(self, name: str) -> Any:
        rows = self.read("SELECT value FROM state WHERE name = ?", name)
        return rows[0][0] if rows else None

    def set_state(self, name: str, value: object) -> None:
        self.write("INSERT OR REPLACE INTO state VALUES (?, ?)", name, value)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Queries inside see one version of the database."""
        self._connection.execute("BEGIN")
        try:
            yield
        finally:
            self._connection.rollback()

    @contextmanager
    def writing(self, *, or_in_memory: bool = True) -> Iterator[bool]:
        """A transaction. If it cannot be saved it is made on a copy, or else this yields False."""
        with ExitStack() as held:
            if self.is_saved and not self._take_lock(held):
                if not or_in_memory:
                    yield False
                    return
                self._switch_to(self._in_memory(self._connection))
            self._connection.execute("BEGIN IMMEDIATE")
            held.callback(self._connection.rollback)
            yield True
            self._commit()

    def save_progress(self) -> None:
        """Inside `writing`: keep what is done so far, in case the process is killed."""
        self._commit()
        self._connection.execute("BEGIN IMMEDIATE")

    def vacuum(self) -> None:
        """Inside `writing`: rewrite the file, so that no deleted text stays in its pages' gaps."""
        self._commit()
        if self._descriptor is not None:
            self.read("PRAGMA temp_store = FILE")  # the copy is as large as the index
            self.read("PRAGMA cache_spill = ON")
            self._sealed("VACUUM")
            self.read("PRAGMA cache_spill = OFF")
        self._connection.execute("BEGIN IMMEDIATE")

    def recover(self, error: Exception) -> None:
        """Make a damaged file anew. If it is only busy, or the disk full, go on in memory."""
        try:
            if not self.is_saved:
                self._switch_to(self._in_memory())
            elif _is_only_unavailable(error):
                self._switch_to(self._in_memory(self._connection))
            else:
                self._connection.close()
                self._connection = self._make_saved(create=True, is_damaged=True)
        except (FileError, *FAILURES):
            self._switch_to(self._in_memory())

    def close(self) -> None:
        self._connection.close()

    def _open_saved(self) -> sqlite3.Connection | None:
        """None unless it is sealed, or its seal is open because someone is writing to it."""
        try:
            info = os.lstat(self._location)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not stat.S_ISREG(info.st_mode):
            return None
        if not _is_sealed(info):
            with suppress(FileError), self._lock():
                if not _is_sealed(os.lstat(self._location)):
                    return None
        if connection := _connect_if_current(self._location):
            self._inode = info.st_ino
        return connection

    def _make_saved(self, create: bool, is_damaged: bool = False) -> sqlite3.Connection:
        if not create:
            return self._in_memory()
        make_folder(self._repository.cache_dir)
        with self._lock():
            with suppress(OSError):  # another process may have just made it
                is_new = not is_damaged and _is_sealed(info := os.lstat(self._location))
                if is_new and (made := _connect_if_current(self._location)):
                    self._inode = info.st_ino
                    return made
            discard(self._location)
            # It may come to hold private threads.
            descriptor = os.open(self._location, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600)
            try:
                connection = _connect(self._location)
                start = (not is_damaged and self._another_worktrees()) or self._in_memory()
                with closing(start):
                    start.backup(connection)
                _seal(descriptor)
                self._inode = os.fstat(descriptor).st_ino
            finally:
                os.close(descriptor)
        return connection

    def _another_worktrees(self) -> sqlite3.Connection | None:
        """The fullest one, held for reading. A file in it is believed once its digest matches."""
        repository = self._repository
        inside = os.path.relpath(self._location, repository.git_dir)
        sizes = {}
        with suppress(OSError):
            others = [entry.path for entry in os.scandir(f"{repository.common_dir}/worktrees")]
            for git_dir in {repository.common_dir, *others} - {repository.git_dir}:
                with suppress(OSError):
                    if _is_sealed(info := os.lstat(f"{git_dir}/{inside}")):
                        sizes[f"{git_dir}/{inside}"] = info.st_size
        for location in sorted(sizes, key=sizes.__getitem__, reverse=True):
            with suppress(sqlite3.Error):
                if connection := _connect_if_current(location):
                    return _held(connection)
        return None

    def _in_memory(self, original: sqlite3.Connection | None = None) -> sqlite3.Connection:
        self._inode = None
        connection = _connect(":memory:")
        if original:
            _held(original).backup(connection)
        else:
            connection.executescript(f"{_SCHEMA} PRAGMA user_version = {code_version()}")
        return connection

    def _switch_to(self, connection: sqlite3.Connection) -> None:
        self._connection.close()
        self._connection = connection

    def _lock(self) -> WriteLock:
        return WriteLock(self._repository.cache_dir, seconds=0)

    def _take_lock(self, held: ExitStack) -> bool:
        try:
            held.enter_context(self._lock())
            descriptor = open_without_blocking(self._location, os.O_WRONLY)
        except (FileError, OSError):
            return False
        held.callback(os.close, descriptor)
        info = os.fstat(descriptor)
        if info.st_ino != self._inode or not _is_sealed(info):
            return False
        self._descriptor = descriptor
        held.callback(setattr, self, "_descriptor", None)
        return True

    def _commit(self) -> None:
        if self._descriptor is None:
            self._connection.execute("COMMIT")
        else:
            self._sealed("COMMIT")

    def _sealed(self, statement: str) -> None:
        """Sync the broken seal first, so that a power cut cannot leave half a write sealed."""
        assert self._descriptor is not None
        os.utime(self._descriptor)
        os.fsync(self._descriptor)
        try:
            self._connection.execute(statement)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname == "SQLITE_BUSY":  # nothing was written
                _seal(self._descriptor)
            raise
        _seal(self._descriptor)


def exists(repository: Repository) -> bool:
    return os.path.lexists(os.path.join(repository.cache_dir, NAME))


def forget(repository: Repository) -> None:
    """Delete the database now, as when text that it holds was redacted."""
    with suppress(OSError):
        os.unlink(os.path.join(repository.cache_dir, NAME))


def _connect(location: str) -> sqlite3.Connection:
    address = (
        location if location == ":memory:" else f"file:%{os.fsencode(location).hex('%')}?mode=rw"
    )
    connection = sqlite3.connect(
        address, timeout=_BUSY_SECONDS, isolation_level=None, uri=True, check_same_thread=False
    )
    # The seal stands in for a journal on disk. Spilling would lock readers out until the commit.
    connection.executescript(
        "PRAGMA journal_mode = MEMORY; PRAGMA cache_spill = OFF;"
        "PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY"
    )
    return connection


def _connect_if_current(location: str) -> sqlite3.Connection | None:
    """None if the file is damaged or another release made it. It raises if it is busy."""
    try:
        connection = _connect(location)
        if connection.execute("PRAGMA user_version").fetchall() == [(code_version(),)]:
            return connection
    except sqlite3.Error as error:
        if _is_only_unavailable(error):
            raise
        return None
    connection.close()
    return None


def _is_only_unavailable(error: Exception) -> bool:
    cause = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
    return isinstance(error, OSError) or cause.startswith(_NO_DAMAGE)


def _held(connection: sqlite3.Connection) -> sqlite3.Connection:
    """Start to read, since `backup` would wait for ever for a database that is busy."""
    connection.executescript("BEGIN; SELECT count(*) FROM state")
    return connection


def _is_sealed(info: os.stat_result) -> bool:
    return stat.S_ISREG(info.st_mode) and info.st_mtime == _SEAL_SECONDS


def _seal(descriptor: int) -> None:
    os.utime(descriptor, (_SEAL_SECONDS, _SEAL_SECONDS))
