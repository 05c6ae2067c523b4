"""Small results that are slow to work out again, kept in the database. Any of them may be lost."""

import marshal
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import Any

from gitthreads.git.repository import Repository
from gitthreads.index.database import FAILURES, Database, exists
from gitthreads.index.source import packed

_being_filled: ContextVar[Database | None] = ContextVar("being_filled", default=None)
_open: ContextVar[Database | None] = ContextVar("open", default=None)


def read_memo(repository: Repository, name: str, key: object = None) -> Any:
    """What was saved under this name, if it was saved with an equal key. Otherwise None."""
    with suppress(*FAILURES):
        if database := _being_filled.get() or _open.get():
            return _read(database, name, key)
        if exists(repository):
            with closing(Database(repository, create=False)) as database:
                return _read(database, name, key)
    return None


def write_memo(repository: Repository, name: str, key: object, value: object) -> bool:
    """Save plain data in place of the memo of this name. False if the database is not writable."""
    statement, data = "INSERT OR REPLACE INTO memos VALUES (?, ?)", packed((key, value))
    if filling := _being_filled.get():
        filling.write(statement, name, data)
        return filling.is_saved
    with suppress(*FAILURES), closing(Database(repository)) as database:
        with database.writing(or_in_memory=False) as can_write:
            if can_write:
                database.write(statement, name, data)
        return can_write and database.is_saved
    return False


@contextmanager
def memos_in(database: Database, *, only_to_read: bool = False) -> Iterator[None]:
    """While the index is filled it holds the lock, so memos join its transaction.

    Before that, reading them there saves a hook a connection for each.
    """
    variable = _open if only_to_read else _being_filled
    token = variable.set(database)
    try:
        yield
    finally:
        variable.reset(token)


def _read(database: Database, name: str, key: object) -> Any:
    for (data,) in database.read("SELECT data FROM memos WHERE name = ?", name):
        saved_key, value = marshal.loads(data)
        if saved_key == key:
            return value
    return None
