"""The FTS5 tables. They keep no copy of the text, and are filled only when they are asked."""

import sqlite3
from collections.abc import Callable, Iterable
from typing import TypeVar

from gitthreads.errors import FileError
from gitthreads.index.database import Database
from gitthreads.index.index import Index
from gitthreads.index.source import Content
from gitthreads.index.terms import TOKENIZER, split_text
from gitthreads.index.time_limit import TimeLimit
from gitthreads.index.updating import HAS_TRACES, TEXT_KINDS, forget_text, unfilled_kinds
from gitthreads.index.words import BARRIER, indexed

Result = TypeVar("Result")
# A file's id in the index, and its thread's status.
Match = tuple[int, str]

# For each kind: its tokenizer, how text is folded for it, and its tables.
_KINDS: dict[str, tuple[str, Callable[[str], str], tuple[str, ...]]] = {
    "words": ("ascii", indexed, ("words",)),
    "terms": (TOKENIZER, split_text, ("terms", "titles")),
}
# The weight of the title, the tags and the rest. A title is about an eighth as long as a context.
# BM25 discounts a match by the length of the whole thread, so the title's own score is added.
_SCORES = {"words": "bm25(words, 20, 8, 1)", "terms": "bm25(terms, 8, 4, 1) + ifnull(of_title, 0)"}
_WITH_TITLE_SCORES = (
    "LEFT JOIN (SELECT rowid AS key, bm25(titles) AS of_title FROM titles WHERE titles MATCH ?1 "
    "ORDER BY of_title LIMIT 200) ON key = file"
)
_FILES_PER_COMMIT = 1000
_RUN = 50
# Purging rewrites the whole file. Up to this many threads, a hook has time for that.
_QUICK_PURGE_THREADS = 1500
# Nor has it time to index a record larger than this.
_QUICK_BYTES = 1 << 20


def with_full_text(
    index: Index,
    kind: str,
    query: Callable[["FullText"], Result],
    limit: TimeLimit | None = None,
    *,
    fill: bool = True,
) -> Result:
    """Fill the tables of one kind as far as `limit` allows, and run the query on them."""
    text = FullText(index, kind)
    try:
        return index.query(lambda _: query(text), prepare=lambda: text.prepare(limit, fill))
    except sqlite3.Error as error:
        hint = "use a Python whose SQLite has FTS5" if "fts5" in str(error) else None
        raise FileError(f"cannot search: SQLite says: {error}", hint=hint) from error


class FullText:
    """`size` counts the threads that can be found, and `unread` those that a limit left out."""

    def __init__(self, index: Index, kind: str) -> None:
        self.index = index
        self._database: Database = index.database
        self._kind = kind
        self.size = self.unread = 0

    def ranked(self, expression: str, limit: int = -1) -> list[Match]:
        """The best first. Recency breaks ties."""
        table = self._kind
        titles = _WITH_TITLE_SCORES if table == "terms" else ""
        return self._database.read(
            f"SELECT file, status FROM {table} JOIN threads ON file = {table}.rowid {titles} "
            f"WHERE {table} MATCH ?1 AND source IN ({self.index.source_names}) "
            f"ORDER BY ({_SCORES[table]}) * weight, age, path LIMIT ?2",
            expression,
            limit,
        )

    def count(self, expression: str, at_most: int) -> int:
        """How many threads match."""
        inner = f"SELECT 1 FROM {self._kind} WHERE {self._kind} MATCH ? LIMIT ?"
        [(count,)] = self._database.read(f"SELECT count(*) FROM ({inner})", expression, at_most)
        return int(count)

    def prepare(self, limit: TimeLimit | None, fill: bool) -> None:
        database = self._database
        [(threads,)] = database.read("SELECT count(*) FROM threads")
        has_time = limit is None or (threads <= _QUICK_PURGE_THREADS and not self.index.unread)
        if not database.read("SELECT 1 FROM sqlite_master WHERE name = 'titles'"):
            with database.writing():
                self._create_tables()
        if fill and (
            self._waiting(limit)
            or database.read("SELECT 1 FROM text_to_remove LIMIT 1")
            or (has_time and database.get_state(HAS_TRACES))
        ):
            with database.writing():
                self._remove_old_text()
                self._add_new_text(limit)
                if has_time and database.get_state(HAS_TRACES):
                    self._purge()
        [(waiting, self.unread)] = database.read(
            f"SELECT count(*), count(CASE WHEN source IN ({self.index.source_names}) THEN 1 END) "
            "FROM text_to_add CROSS JOIN threads USING (file) WHERE kind = ?",
            self._kind,
        )
        self.size = threads - waiting

    def _waiting(self, limit: TimeLimit | None) -> list[int]:
        small = f"AND length(data) <= {_QUICK_BYTES}" if limit else ""
        rows = self._database.read(
            "SELECT file FROM text_to_add CROSS JOIN threads USING (file) "
            f"CROSS JOIN statements USING (file) WHERE kind = ? {small} "
            f"AND source IN ({self.index.source_names}) "
            "AND file NOT IN text_to_remove ORDER BY file",
            self._kind,
        )
        return [file for (file,) in rows]

    def _create_tables(self) -> None:
        for tokenizer, _, tables in _KINDS.values():
            for table in tables:
                columns = f"title, tags, body, content='', tokenize='{tokenizer}'"
                self._database.write(
                    f"CREATE VIRTUAL TABLE IF NOT EXISTS {table} USING fts5({columns})"
                )
        # A large fill ends by merging all segments. Hooks ask `terms`, which must always have few.
        self._database.write("INSERT INTO words (words, rank) VALUES ('automerge', 16)")

    def _remove_old_text(self) -> None:
        for (file,) in self._database.read("SELECT file FROM text_to_remove"):
            for kind in set(TEXT_KINDS) - set(unfilled_kinds(self._database, file)):
                self._write(kind, file, "delete")
            forget_text(self._database, file)

    def _add_new_text(self, limit: TimeLimit | None) -> None:
        database, waiting = self._database, self._waiting(limit)
        files: Iterable[int]
        if limit:
            # Those just written to matter most. Within a run the ids rise, which FTS5 is faster at.
            runs = (waiting[max(0, end - _RUN) : end] for end in range(len(waiting), 0, -_RUN))
            files = limit.share_of([f for run in runs for f in run], is_saved=database.is_saved)
        else:
            progress = self.index.progress or iter
            files = map(int, progress(list(map(str, waiting))))
        for count, file in enumerate(files, 1):
            self._write(self._kind, file, None)
            database.write("DELETE FROM text_to_add WHERE kind = ? AND file = ?", self._kind, file)
            if count % _FILES_PER_COMMIT == 0:
                database.save_progress()
        if not limit and len(waiting) > _FILES_PER_COMMIT // 2:
            self._optimize(self._kind)

    def _optimize(self, *kinds: str) -> None:
        """Merge FTS5's segments, which speeds up queries and drops what was deleted."""
        for table in (table for kind in kinds for table in _KINDS[kind][2]):
            self._database.write(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

    def _write(self, kind: str, file: int, command: str | None) -> None:
        [(data,)] = self._database.read("SELECT data FROM statements WHERE file = ?", file)
        content, (_, fold, tables) = Content.unpack(data), _KINDS[kind]
        title = fold(content.names)
        whole = (fold(content.tags), BARRIER.join(map(fold, content.passages())))
        for table, rest in zip(tables, (whole, ("", "")), strict=False):
            self._database.write(
                f"INSERT INTO {table} ({table}, rowid, title, tags, body) VALUES (?, ?, ?, ?, ?)",
                *(command, file, title, *rest),
            )

    def _purge(self) -> None:
        """Leave no trace of text that the files have lost, which may have been a secret."""
        database = self._database
        self._optimize(*TEXT_KINDS)
        database.write("DELETE FROM memos WHERE name LIKE 'text:%'")
        database.vacuum()
        database.set_state(HAS_TRACES, None)
