"""The FTS5 tables, and bringing them up to date with the files."""

from __future__ import annotations

import marshal
import os

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.model import Summary
from gitthreads.recall.index.database import Database
from gitthreads.recall.index.words import BARRIER, indexed
from gitthreads.store.cache.views import summary_from, summary_row
from gitthreads.store.scan import UNSETTLED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gitthreads.recall.index.passages import Passage
    from gitthreads.store.cache.catalog import Progress

    # The summary row, then its title, its tags and the rest of its text.
    IndexedThread = tuple[tuple[Any, ...], tuple[str, str, list[Passage]]]

# `texts` is separate from `threads` so that ranking reads few pages. `words` keeps no copy of it.
_TABLES = (
    "state (stamps, problems)",
    "threads (id INTEGER PRIMARY KEY, path UNIQUE, status, age, summary)",
    "texts (id INTEGER PRIMARY KEY, text)",
)
_WORDS = "words USING fts5(title, tags, body, content='', tokenize='ascii')"
_RANKED = """
    SELECT id, status FROM words JOIN threads ON id = words.rowid WHERE words MATCH ?
    ORDER BY bm25(words, 20, 8, 1), age, path
"""


class Index:
    """The search index, updated on construction to cover exactly the files in `stamps`."""

    def __init__(
        self,
        database: Database,
        repository: Repository,
        stamps: dict[str, int],
        progress: Progress | None,
    ) -> None:
        self._database = database
        self._repository = repository
        if database.is_new:
            for table in _TABLES:
                database.write(f"CREATE TABLE {table}")
            database.write(f"CREATE VIRTUAL TABLE {_WORDS}")
            database.write("INSERT INTO state VALUES (?, ?)", marshal.dumps({}), marshal.dumps({}))
        [state] = database.read("SELECT stamps, problems FROM state")
        known: dict[str, int] = marshal.loads(state[0])
        self.problems: dict[str, Any] = marshal.loads(state[1])
        if known != stamps or UNSETTLED in known.values():
            self._update(known, stamps, progress)

    def ranked(self, expression: str) -> list[tuple[int, str]]:
        """The key and status of each match, the best first. Recency breaks ties."""
        return self._database.read(_RANKED, expression)

    def summary(self, key: int) -> Summary:
        [(row,)] = self._database.read("SELECT summary FROM threads WHERE id = ?", key)
        return summary_from(marshal.loads(row))

    def passages(self, key: int) -> list[Passage]:
        return self._text(key)[2]

    def _text(self, key: int) -> tuple[str, str, list[Passage]]:
        [(data,)] = self._database.read("SELECT text FROM texts WHERE id = ?", key)
        text: tuple[str, str, list[Passage]] = marshal.loads(data)
        return text

    def _update(
        self, known: dict[str, int], stamps: dict[str, int], progress: Progress | None
    ) -> None:
        before = (known, dict(self.problems))
        for path in known.keys() - stamps.keys():
            self.problems.pop(path, None)
            self._put(path, None)
        stale = [p for p, stamp in stamps.items() if stamp == UNSETTLED or known.get(p) != stamp]
        known = dict(stamps)
        for path in progress(stale) if progress else stale:
            self.problems.pop(path, None)
            try:
                record = self._read(path)
                cacheable = record is not None
            except FileError as error:
                self.problems[path] = (error.line, error.message, error.hint)
                record, cacheable = None, not isinstance(error.__cause__, OSError)
            self._put(path, record)
            if not cacheable:
                known[path] = UNSETTLED
        if (known, self.problems) != before:
            state = (marshal.dumps(known), marshal.dumps(self.problems))
            self._database.write("UPDATE state SET stamps = ?, problems = ?", *state)

    def _read(self, path: str) -> IndexedThread | None:
        from gitthreads.recall.index.passages import passages_of
        from gitthreads.store.reading import load

        document = load(self._repository, path)
        if document is None:
            return None
        thread = document.thread
        names = f"{thread.title}\n{thread.id}"
        return summary_row(thread), (names, ", ".join(thread.tags), passages_of(document))

    def _put(self, path: str, record: IndexedThread | None) -> None:
        """Store the record for this path, or delete it if None. An unchanged one is skipped."""
        write, name = self._database.write, os.fsencode(path)
        for key, row in self._database.read("SELECT id, summary FROM threads WHERE path = ?", name):
            text = self._text(key)
            if (marshal.loads(row), text) == record:
                return
            write(
                "INSERT INTO words (words, rowid, title, tags, body) VALUES ('delete', ?, ?, ?, ?)",
                key,
                *_columns(*text),
            )
            write("DELETE FROM threads WHERE id = ?", key)
            write("DELETE FROM texts WHERE id = ?", key)
        if record:
            row, text = record
            facts = (name, summary_from(row).status.value, row[0], marshal.dumps(row))
            key = write("INSERT INTO threads VALUES (NULL, ?, ?, ?, ?)", *facts)
            write("INSERT INTO texts VALUES (?, ?)", key, marshal.dumps(text))
            write(
                "INSERT INTO words (rowid, title, tags, body) VALUES (?, ?, ?, ?)",
                key,
                *_columns(*text),
            )


def _columns(names: str, tags: str, passages: list[Passage]) -> tuple[str, str, str]:
    return indexed(names), indexed(tags), BARRIER.join([indexed(text) for _, text in passages])
