"""The vectors in the index. They are kept by their text, so a branch switch embeds nothing."""

import time
from collections.abc import Iterable
from math import inf

import numpy as np

from gitthreads.index.index import Index
from gitthreads.index.source import digest_of
from gitthreads.index.time_limit import Progress
from gitthreads.knowledge.statement import Statement
from gitthreads.recall.meaning.model import Floats, Model, unit
from gitthreads.recall.quotable import Quotable
from gitthreads.recall.ranking.reading import is_weighty, pieces_of

_MODEL = "model of the vectors"
# `passages` has a thread's title at place 0. `used` is the day on which a file last had the text.
_TABLES = {
    "vectors": "(digest INTEGER PRIMARY KEY, vector, used)",
    "passages": "(file INT, place, digest INT, PRIMARY KEY (file, place)) WITHOUT ROWID",
}
_GONE = "FROM passages WHERE file NOT IN (SELECT file FROM threads)"
_KEPT_DAYS = 30
_PASSAGES = 100
_OF_ONE_STATEMENT = 6
_SHORTEST_PASSAGE = 12
_THREADS_PER_COMMIT = 200


class Vectors:
    def __init__(self, index: Index, model: Model) -> None:
        self.index = index
        self.model = model
        self._name = " ".join(model.installed.hashes.values())
        self._new: dict[int, bytes] = {}

    def fill(self, seconds: float = inf, progress: Progress | None = None) -> None:
        """Embed the threads that lack vectors, the most recently active first, for so long."""
        until = time.monotonic() + seconds
        self.index.query(lambda _: None, prepare=lambda: self._fill(until, progress or iter))

    def waiting(self) -> list[int]:
        """The files of the threads that lack vectors."""
        embedded = "SELECT file FROM passages WHERE place = 0" if self._is_current() else ""
        rows = self.index.database.read(
            f"SELECT file FROM threads WHERE source IN ({self.index.source_names}) "
            f"AND file NOT IN ({embedded}) ORDER BY weight DESC, age"
        )
        return [file for (file,) in rows]

    def of_threads(self) -> tuple[list[int], list[int], Floats]:
        """Inside `Index.query`: each passage's file, digest and vector. A file's are together."""
        query = (
            "SELECT file, digest, vector FROM threads CROSS JOIN passages USING (file) "
            f"CROSS JOIN vectors USING (digest) WHERE source IN ({self.index.source_names}) "
            "ORDER BY file, place"
        )
        rows = self.index.database.read(query) if self._is_current() else []
        return [row[0] for row in rows], [row[1] for row in rows], _unpacked([r[2] for r in rows])

    def of_texts(self, texts: Iterable[str], seconds: float) -> tuple[list[int], Floats]:
        """The places of those that are stored or that there is time for, and their vectors."""
        until, wanted = time.monotonic() + seconds, list(texts)
        found: list[bytes | None] = []

        def look() -> None:
            found[:] = [self._vector(text, until) for text in wanted]
            self._save([])

        self.index.query(lambda _: None, prepare=look)
        return [at for at, one in enumerate(found) if one], _unpacked([*filter(None, found)])

    def _is_current(self) -> bool:
        return bool(self.index.database.get_state(_MODEL) == self._name)

    def _fill(self, until: float, progress: Progress) -> None:
        database, done = self.index.database, []
        for file in map(int, progress(list(map(str, self.waiting())))):
            if time.monotonic() > until:
                break
            thread = self.index.query(lambda _: self._thread(file))  # noqa: B023 (called at once)
            if not thread:
                continue
            texts = [thread.title, *(line.text for line in passages_of(thread))]
            if all(self._vector(text, until) for text in texts):
                done.append((file, texts))
            if len(done) == _THREADS_PER_COMMIT:
                self._save(done)
                done = []
        if self._is_current() and database.read(f"SELECT 1 {_GONE} AND place = 0 LIMIT 1"):
            self._save(done, anyway=True)
        else:
            self._save(done)

    def _thread(self, file: int) -> Quotable | None:
        """None if another process has read the file anew meanwhile."""
        return Quotable(self.index, file) if self.index.fields("file = ?", file) else None

    def _vector(self, text: str, until: float) -> bytes | None:
        digest = digest_of_text(text)
        query = "SELECT vector FROM vectors WHERE digest = ?"
        if self._is_current() and (rows := self.index.database.read(query, digest)):
            return bytes(rows[0][0])
        if digest not in self._new and time.monotonic() <= until:
            vector = self.model.embed(text)
            self._new[digest] = np.rint(vector * 127 / abs(vector).max()).astype(np.int8).tobytes()
        return self._new.get(digest)

    def _save(self, done: list[tuple[int, list[str]]], *, anyway: bool = False) -> None:
        """The model has run by now, so the lock is held only briefly."""
        if not (done or self._new or anyway):
            return
        database, today = self.index.database, int(time.time() // 86400)
        with database.writing():
            if not self._is_current():
                for table, columns in _TABLES.items():
                    database.write(f"DROP TABLE IF EXISTS {table}")
                    database.write(f"CREATE TABLE {table} {columns}")
                database.set_state(_MODEL, self._name)
            database.write_many(
                "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)",
                [(*each, today) for each in self._new.items()],
            )
            database.write_many(
                "INSERT OR REPLACE INTO passages VALUES (?, ?, ?)",
                [(f, at, digest_of_text(t)) for f, texts in done for at, t in enumerate(texts)],
            )
            database.write(
                f"UPDATE vectors SET used = ? WHERE digest IN (SELECT digest {_GONE})", today
            )
            database.write(f"DELETE {_GONE}")
            database.write(
                "DELETE FROM vectors "
                "WHERE used < ? AND digest NOT IN (SELECT digest FROM passages)",
                today - _KEPT_DAYS,
            )
        self._new = {}


def passages_of(thread: Quotable) -> list[Statement]:
    """Of a long thread: what stands and has weight, then the context, then the newest."""
    lines = [one for one in thread.lines if not (one.is_bookkeeping or one.retired) and one.id]
    lines.sort(
        key=lambda one: (
            not (one.stands and is_weighty(one)),
            "context" not in one.attributes,
            -(one.entry or 0),
        )
    )
    found: dict[str, Statement] = {}
    for line in lines:
        if len(found) >= _PASSAGES:
            break
        for text in pieces_of(line)[:_OF_ONE_STATEMENT]:
            if len(text) >= _SHORTEST_PASSAGE and text != thread.title:
                found.setdefault(text, line._replace(text=text))
    return list(found.values())


def digest_of_text(text: str) -> int:
    return digest_of(text.encode(errors="replace"))


def _unpacked(vectors: list[bytes]) -> Floats:
    numbers = np.frombuffer(b"".join(vectors), np.int8).astype(np.float32)
    return unit(numbers.reshape(len(vectors), -1 if vectors else 0))
