"""The FTS5 tables, and bringing them up to date with the files."""

from __future__ import annotations

import marshal
import os
from zlib import crc32

from gitthreads.errors import FileError, located
from gitthreads.git.repository import Repository
from gitthreads.recall.index.database import Database
from gitthreads.recall.index.terms import TOKENIZER, split_text
from gitthreads.recall.index.words import BARRIER, indexed
from gitthreads.store.cache.catalog import drop_old_text
from gitthreads.store.cache.digests import digest_of
from gitthreads.store.paths import is_thread_path
from gitthreads.store.scan import UNSETTLED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from gitthreads.model import Summary
    from gitthreads.recall.index.record import Facts, Record, Text
    from gitthreads.store.cache.catalog import Progress

# `texts` is separate from `threads` so that ranking reads few pages.
_TABLES = (
    "state (checksum, problems, has_traces, stamps, digests)",
    "threads (id INTEGER PRIMARY KEY, path UNIQUE, status, age, summary)",
    "texts (id INTEGER PRIMARY KEY, text)",
    "supersedes (id INTEGER PRIMARY KEY, path, names)",
)
# `words` is for search, and the others are for recall. None keeps a copy of the text.
_FULL_TEXT: dict[str, tuple[str, Callable[[str], str]]] = {
    "words": ("ascii", indexed),
    "terms": (TOKENIZER, split_text),
    "titles": (TOKENIZER, split_text),
}
# The weight of the title, the tags and the rest. A title is about an eighth as long as a context.
# BM25 discounts a match by the length of the whole thread, so the title's own score is added.
_SCORES = {"words": "bm25(words, 20, 8, 1)", "terms": "bm25(terms, 8, 4, 1) + ifnull(of_title, 0)"}
_WITH_TITLE_SCORES = (
    "LEFT JOIN (SELECT rowid AS key, bm25(titles) AS of_title FROM titles WHERE titles MATCH ?1 "
    "ORDER BY of_title LIMIT 200) ON key = id"
)
# Purging rewrites the whole file. Up to this many threads, a hook has time for that.
_QUICK_PURGE_THREADS = 1500
# Nor has it time to index a file larger than this.
_QUICK_FILE_BYTES = 1 << 20


class Index:
    """The index, updated on construction to cover exactly the files in `stamps`.

    With `hurried`, `progress` may stop early, and `unread` has the paths that were not reached. A
    query gives one of those only if its content is as it was indexed. Without `stamps`, the index
    is used as it stands.
    """

    def __init__(
        self,
        database: Database,
        repository: Repository,
        stamps: dict[str, int] | None,
        progress: Progress | None = None,
        *,
        hurried: bool = False,
    ) -> None:
        self._database = database
        self._repository = repository
        if database.is_new:
            self._create()
        self.unread: set[str] = set()
        if stamps is None:
            [(self.size,)] = database.read("SELECT count(*) FROM threads")
            return
        [(checksum, problems, self._has_traces)] = database.read(
            "SELECT checksum, problems, has_traces FROM state"
        )
        self.problems: dict[str, Any] = marshal.loads(problems)
        self.size = len(stamps)
        if checksum != _checksum(stamps) or UNSETTLED in stamps.values():
            self._update(stamps, progress, hurried)
        has_time = not hurried or (self.size <= _QUICK_PURGE_THREADS and not self.unread)
        if self._has_traces and has_time and not database.frozen:
            database.write("UPDATE state SET has_traces = 0")
            database.purge(*_FULL_TEXT)
            drop_old_text(repository)

    def ranked(self, table: str, expression: str, limit: int = -1) -> list[tuple[int, str]]:
        """The key and status of each match, the best first. Recency breaks ties."""
        titles = _WITH_TITLE_SCORES if table == "terms" else ""
        rows = self._database.read(
            f"SELECT id, status FROM {table} JOIN threads ON id = {table}.rowid {titles} "
            f"WHERE {table} MATCH ?1 ORDER BY {_SCORES[table]}, age, path LIMIT ?2",
            expression,
            limit,
        )
        return [row for row in rows if self._is_current(row[0])] if self.unread else rows

    def count(self, expression: str, at_most: int) -> int:
        """How many threads have the term."""
        inner = "SELECT 1 FROM terms WHERE terms MATCH ? LIMIT ?"
        return int(
            self._database.read(f"SELECT count(*) FROM ({inner})", expression, at_most)[0][0]
        )

    def path(self, key: int) -> str:
        return os.fsdecode(self._database.read("SELECT path FROM threads WHERE id = ?", key)[0][0])

    def rows_at(self, paths: set[str]) -> list[tuple[int, str]]:
        """The key and status of the threads with these paths, the most recent first."""
        query = "SELECT age, id, status FROM threads WHERE path = ?"
        found = (self._database.read(query, os.fsencode(path)) for path in paths - self.unread)
        return [(key, status) for _, key, status in sorted(row for rows in found for row in rows)]

    def summary(self, key: int) -> Summary:
        from gitthreads.store.cache.rows import summary_from

        [(row,)] = self._database.read("SELECT summary FROM threads WHERE id = ?", key)
        return summary_from(marshal.loads(row))

    def content(self, key: int) -> tuple[Text, Facts]:
        [(data,)] = self._database.read("SELECT text FROM texts WHERE id = ?", key)
        text, facts = marshal.loads(data)
        return text, facts

    def supersedes(self) -> dict[str, list[str]]:
        """As the catalog's view of that name, which would cost a second look at every file."""
        rows = self._database.read("SELECT path, names FROM supersedes")
        return {os.fsdecode(path): marshal.loads(names) for path, names in rows}

    def _is_current(self, key: int) -> bool:
        path = self.path(key)
        return path not in self.unread or (
            path in self._digests and self._digests[path] == digest_of(self._repository, path)
        )

    def _create(self) -> None:
        write, empty = self._database.write, marshal.dumps({})
        for table in _TABLES:
            write(f"CREATE TABLE {table}")
        for table, (tokenizer, _) in _FULL_TEXT.items():
            columns = f"title, tags, body, content='', tokenize='{tokenizer}'"
            write(f"CREATE VIRTUAL TABLE {table} USING fts5({columns})")
        write("INSERT INTO state VALUES (NULL, ?, 0, ?, ?)", empty, empty, empty)

    def _update(
        self,
        stamps: dict[str, int],
        progress: Progress | None,
        hurried: bool,
    ) -> None:
        known, digests = map(
            marshal.loads, self._database.read("SELECT stamps, digests FROM state")[0]
        )
        self._digests: dict[str, int] = digests
        before = (dict(known), dict(self.problems), self._has_traces, dict(digests))
        stale = [*(known.keys() - stamps.keys())]
        stale += [p for p, stamp in stamps.items() if stamp == UNSETTLED or known.get(p) != stamp]
        self.unread = set(stale)
        if hurried:  # a thread that was just written to matters most
            stale.sort(key=lambda path: path not in known and stamps[path] != UNSETTLED)
        for path in () if self._database.frozen else progress(stale) if progress else stale:
            if hurried and path in stamps and self._is_slow_to_index(path, digests):
                continue
            self.unread.remove(path)
            if path not in stamps:
                for table in (known, digests, self.problems):
                    table.pop(path, None)
                self._put(path, None)
            else:
                known[path] = stamps[path] if self._refresh(path, digests) else UNSETTLED
        self.size = len(known)
        if (known, self.problems, self._has_traces, digests) != before:
            self._database.write(
                "UPDATE state SET stamps = ?, problems = ?, digests = ?, "
                "has_traces = ?, checksum = ?",
                *map(marshal.dumps, (known, self.problems, digests)),
                self._has_traces,
                _checksum(stamps) if known == stamps else None,
            )

    def _is_slow_to_index(self, path: str, digests: dict[str, int]) -> bool:
        try:
            is_large = os.path.getsize(f"{self._repository.root}/{path}") > _QUICK_FILE_BYTES
        except OSError:
            return False
        return is_large and digest_of(self._repository, path) != digests.get(path)

    def _refresh(self, path: str, digests: dict[str, int]) -> bool:
        """Index the file unless its content is as it was. False if it must be read again."""
        digest = digest_of(self._repository, path)
        if digest is not None and digest == digests.get(path):
            return True
        from gitthreads.recall.index.record import record_of

        digests.pop(path, None)
        self.problems.pop(path, None)
        try:
            record = record_of(self._repository, path)
            cacheable = record is not None or digest is not None
            for name, (line, cause, hint) in record[2]["skipped"][:1] if record else ():
                self.problems[path] = (None, f"lacks {located(cause, name, line)}", hint)
        except FileError as error:
            self.problems[path] = (error.line, error.message, error.hint)
            record, cacheable = None, not isinstance(error.__cause__, OSError)
        self._put(path, record)
        if cacheable and digest is not None and digest == digest_of(self._repository, path):
            digests[path] = digest
        return cacheable

    def _put(self, path: str, record: Record | None) -> None:
        """Store the record for this path, or delete it if None. An unchanged one is skipped."""
        write, name = self._database.write, os.fsencode(path)
        for key, row in self._database.read("SELECT id, summary FROM threads WHERE path = ?", name):
            text, facts = self.content(key)
            if (marshal.loads(row), text, facts) == record:
                return
            self._write_words("delete", key, path, text)
            write("DELETE FROM threads WHERE id = ?", key)
            write("DELETE FROM texts WHERE id = ?", key)
            write("DELETE FROM supersedes WHERE id = ?", key)
            if not record or not _words(text) <= _words(record[1]):
                self._has_traces = True
        if record:
            row, text, facts = record
            values = (name, facts["about"][2], row[0], marshal.dumps(row))
            key = write("INSERT INTO threads VALUES (NULL, ?, ?, ?, ?)", *values)
            write("INSERT INTO texts VALUES (?, ?)", key, marshal.dumps((text, facts)))
            if names := facts["supersedes"]:
                write("INSERT INTO supersedes VALUES (?, ?, ?)", key, name, marshal.dumps(names))
            self._write_words(None, key, path, text)

    def _write_words(self, command: str | None, key: int, path: str, text: Text) -> None:
        names, tags, passages = text
        for table, (_, fold) in _FULL_TEXT.items():
            if table == "words" and not is_thread_path(path):
                continue  # search is of threads only
            rest = ["", ""]
            if table != "titles":
                rest = [fold(tags), BARRIER.join([fold(passage) for _, passage in passages])]
            self._database.write(
                f"INSERT INTO {table} ({table}, rowid, title, tags, body) VALUES (?, ?, ?, ?, ?)",
                *(command, key, fold(names), *rest),
            )


def _checksum(stamps: dict[str, int]) -> int:
    """Comparing this is quicker than loading the stamps. Another order only costs that time."""
    return hash((crc32(os.fsencode("\0".join(stamps))), *stamps.values()))


def _words(text: Text) -> set[str]:
    names, tags, passages = text
    return set(" ".join([names, tags, *(passage for _, passage in passages)]).split())
