"""Bringing the index up to date with a source, reading only the files that changed."""

import marshal
import os
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from typing import Any, NamedTuple
from zlib import crc32

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.index.database import Database
from gitthreads.index.memos import memos_in
from gitthreads.index.source import UNSETTLED, Content, Record, Source, Stamps, digest_of, packed
from gitthreads.index.time_limit import Progress, TimeLimit
from gitthreads.index.version import code_version
from gitthreads.knowledge.patterns import scopes_of
from gitthreads.secrets import REDACTED

# Search needs `words`, and recall `terms`. Each is filled when it is first asked for.
TEXT_KINDS = ("words", "terms")
# It counts the commits that changed a file's record, so a reader can tell that it must look again.
GENERATION = "generation"
HAS_TRACES = "has traces"

# Each row is a table's name, and the values that follow the file's id in `_INSERTS`.
Rows = list[tuple[Any, ...]]
Prepared = tuple[int, Rows]  # with the file's digest
Batch = dict[str, Prepared | None]  # by path

_INSERTS = {
    "statements": "INSERT INTO statements VALUES (?, ?)",
    "threads": "INSERT INTO threads VALUES (?, ?, ?, ?, ?, ?)",
    "summaries": "INSERT INTO summaries VALUES (?, ?)",
    "citations": "INSERT INTO citations VALUES (?, ?, ?, ?)",
    "text_to_add": "INSERT INTO text_to_add (file, kind) VALUES (?, ?)",
    "index_rows": "INSERT INTO index_rows (file, place, text) VALUES (?, ?, ?)",
    "facts": "INSERT INTO facts (file, name, value) VALUES (?, ?, ?)",
}
_FILES_PER_COMMIT = 500
# A worker takes as long to start as to read 200 threads, and one writer keeps up with four.
_FILES_PER_WORKER = 500
_MOST_WORKERS = 4
_BATCH = 50


class StaleSecretError(ValueError):
    """The database holds text that was redacted. Like damage, this has the file made anew."""


class Known(NamedTuple):
    id: int
    stamp: int
    digest: int | None


class Update:
    """One look at one source. `unread` has the paths that a time limit left for later."""

    def __init__(self, database: Database, repository: Repository, source: Source) -> None:
        self._database = database
        self._repository = repository
        self._source = source
        self.stamps = Stamps({})
        self.unread: set[str] = set()
        self.generation = 0

    def run(
        self, progress: Progress | None, limit: TimeLimit | None, stamps: Stamps | None = None
    ) -> None:
        database = self._database
        with memos_in(database, only_to_read=True):
            self._compare(stamps)
        has_changes = bool(self._stale or self._gone)
        if not (has_changes or self._restamped):
            return
        with database.writing(or_in_memory=has_changes) as can_write, memos_in(database):
            if not can_write:
                return
            if database.get_state(GENERATION) != self.generation:
                self._compare(None)  # another process saw the files later than this one did
            self._write(progress, limit)

    def _compare(self, stamps: Stamps | None) -> None:
        database, name = self._database, self._source.NAME
        self.generation = database.get_state(GENERATION)
        self.stamps = stamps or self._source.stamps(self._repository)
        files = self.stamps.files
        self._known: dict[str, Known] = {}
        self._stale: list[str] = []
        self._restamped: list[tuple[int, int]] = []
        self._gone: list[str] = []
        expired = self._expired()
        checksum = database.get_state(name)
        if checksum is None and not files:  # it has never had a file
            return
        if not expired and UNSETTLED not in files.values() and checksum == _checksum(files):
            return
        self._is_first = False
        differing = checksum and not expired and self._just_written(checksum)
        if not differing:
            differing = self._differing(expired)
        for path in differing:
            old = self._known.get(path)
            if (
                not (old and old.digest)
                or path in expired
                or old.digest != file_digest(self._repository, self._source, path)
            ):
                self._stale.append(path)
            elif files[path] != old.stamp and old.digest > 0:
                self._restamped.append((files[path], old.id))

    def _just_written(self, checksum: int) -> list[str]:
        """The files that are or were unsettled, if the checksum shows that no other differs."""
        query = f"SELECT path FROM files WHERE source = ? AND stamp = {UNSETTLED}"
        files = dict(self.stamps.files)
        were = {os.fsdecode(path) for (path,) in self._database.read(query, self._source.NAME)}
        recent = [path for path, stamp in files.items() if stamp == UNSETTLED or path in were]
        self._look_up(recent)
        for path in recent:
            if known := self._known.get(path):
                files[path] = known.stamp
            else:
                del files[path]
        return recent if _checksum(files) == checksum else []

    def _differing(self, expired: set[str]) -> list[str]:
        files = self.stamps.files
        query = "SELECT path, stamp FROM files WHERE source = ? AND whole IS NULL"
        saved = dict(self._database.read(query, self._source.NAME))
        # One call decodes them all, and an edit leaves few that need a closer look.
        saved = dict(zip(os.fsdecode(b"\0".join(saved)).split("\0"), saved.values(), strict=False))
        self._is_first = not saved
        self._gone = list(saved.keys() - files.keys())
        differing = [
            path
            for path, stamp in files.items()
            if stamp != saved.get(path) or stamp == UNSETTLED or path in expired
        ]
        self._look_up(saved.keys() & {*differing, *self._gone} - self._known.keys())
        return differing

    def _look_up(self, paths: Iterable[str]) -> None:
        query = "SELECT id, stamp, digest FROM files WHERE source = ? AND path = ?"
        for path in paths:
            for row in self._database.read(query, self._source.NAME, os.fsencode(path)):
                self._known[path] = Known(*row)

    def _expired(self) -> set[str]:
        rows = self._database.read(
            "SELECT path, value FROM facts CROSS JOIN files ON id = file "
            "WHERE name = 'expires' AND source = ?",
            self._source.NAME,
        )
        today = time.strftime("%Y-%m-%d")
        return {os.fsdecode(path) for path, day in rows if marshal.loads(day) <= today}

    def _write(self, progress: Progress | None, limit: TimeLimit | None) -> None:
        database, name = self._database, self._source.NAME
        database.set_state(name, 0)
        database.write_many("UPDATE files SET stamp = ? WHERE id = ?", self._restamped)
        for path in self._known.keys() & self._gone:
            self._remove(self._known[path].id, None)
        self.unread = set(self._stale)
        self._is_settled = True
        ready: Batch = {}
        # A command gives `progress`. A hook gets no extra processes, nor by default does a host.
        with closing(self._read_ahead(bool(progress and not limit))) as ahead:
            for count, path in enumerate(self._in_order(progress, limit), 1):
                while not (path in self._known or path in ready) and (batch := next(ahead, None)):
                    ready |= batch
                self._replace(path, ready.pop(path, None))
                self.unread.remove(path)
                if count % _FILES_PER_COMMIT == 0:
                    self._next_generation()
                    database.save_progress()
        for path in self.unread & self._known.keys():  # what is out of date must not be given
            self._remove(self._known[path].id, None)
        if self._is_settled and not self.unread:
            database.set_state(name, _checksum(self.stamps.files))
        if self._stale or self._gone:
            self._next_generation()

    def _in_order(self, progress: Progress | None, limit: TimeLimit | None) -> Iterable[str]:
        if limit is None:
            return progress(self._stale) if progress else self._stale
        # A thread that was just written to matters most.
        files = self.stamps.files
        paths = sorted(self._stale, key=lambda p: p not in self._known and files[p] != UNSETTLED)
        paths = limit.urgent_first(paths) if self._is_first else paths
        return limit.share_of(paths, is_saved=self._database.is_saved)

    def _next_generation(self) -> None:
        self.generation = (self.generation or 0) + 1
        self._database.set_state(GENERATION, self.generation)

    def _read_ahead(self, may_wait: bool) -> Generator[Batch, None, None]:
        """The new files, if there are enough of them to share among the cores."""
        new = [path for path in self._stale if path not in self._known]
        count = min(len(new) // _FILES_PER_WORKER, os.cpu_count() or 1, _MOST_WORKERS)
        if may_wait and count > 1 and (module := getattr(self._source, "WORKER", None)):
            from gitthreads.system.workers import results_of  # `subprocess` would slow each hook

            batches = [new[at : at + _BATCH] for at in range(0, len(new), _BATCH)]
            job = (batches, self._repository, code_version())
            for prepared, memos in results_of(module, count, *job):
                self._database.write_many("INSERT OR REPLACE INTO memos VALUES (?, ?)", memos)
                yield prepared

    def _replace(self, path: str, prepared: Prepared | None) -> None:
        stamp = self.stamps.files[path]
        if prepared:
            self._add(path, stamp, *prepared)
            return
        digest: int | None = file_digest(self._repository, self._source, path)
        try:
            record = self._source.read(self._repository, path) or Record(Content([]))
        except FileError as error:
            record = Record(Content([]), errors=[error])
        if any(isinstance(error.__cause__, OSError) for error in record.errors):
            stamp, self._is_settled = UNSETTLED, False  # it may be readable next time
            digest = digest if digest and digest < 0 else None
        if digest != file_digest(self._repository, self._source, path):
            digest = None  # it changed while it was read
        if old := self._known.get(path):
            self._remove(old.id, record)
        whole = self._add(path, stamp, digest, rows_of(self._source, path, record))
        for number, part in enumerate(record.parts, 1):
            name = f"{path}#{number}"
            self._add(name, stamp, digest, rows_of(self._source, name, part), whole)

    def _add(
        self, path: str, stamp: int, digest: int | None, rows: Rows, whole: int | None = None
    ) -> int:
        values = (self._source.NAME, os.fsencode(path), stamp, digest, whole)
        file = self._database.write("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?)", *values)
        for table, *row in rows:
            self._database.write(_INSERTS[table], file, *row)
        return file

    def _remove(self, file: int, successor: Record | None) -> None:
        records = [successor, *successor.parts] if successor else []
        kept = {word for record in records for word in _words(record.content)}
        parts = self._database.read("SELECT id FROM files WHERE whole = ? AND whole", file)
        files = [*(each for (each,) in parts), file]
        query = "SELECT data FROM statements WHERE file = ?"
        old = [Content.unpack(self._database.read(query, each)[0][0]) for each in files]
        if any(_words(content) - kept for content in old):
            if _is_redaction(old, [record.content for record in records]):
                # Removing rows leaves the text in FTS5 and the memos until the next search.
                raise StaleSecretError
            self._database.set_state(HAS_TRACES, True)
        for each in files:
            self._remove_one(each)

    def _remove_one(self, file: int) -> None:
        database = self._database
        is_thread = database.read("SELECT 1 FROM threads WHERE file = ?", file)
        if is_thread and len(unfilled_kinds(database, file)) < len(TEXT_KINDS):
            # FTS5 needs the old text in order to remove it.
            database.write("INSERT INTO text_to_remove VALUES (?)", file)
        else:
            forget_text(database, file)
        database.write("DELETE FROM files WHERE id = ?", file)
        for table in ("threads", "summaries", "facts", "citations", "index_rows"):
            database.write(f"DELETE FROM {table} WHERE file = ?", file)


def file_digest(repository: Repository, source: Source, path: str) -> int:
    """For a file that cannot be read, minus that of the cause."""
    try:
        return digest_of(source.read_bytes(repository, path))
    except FileError as error:
        return -digest_of(ascii(str(error)).encode())


def rows_of(source: Source, path: str, record: Record) -> Rows:
    rows: Rows = [("statements", record.content.pack())]
    if summary := record.summary:
        name, status = os.fsencode(path), summary["status"]
        rows.append(("threads", source.NAME, name, status, record.age, record.weight))
        rows.append(("summaries", packed(summary)))
        rows += [("text_to_add", kind) for kind in TEXT_KINDS]
        rows += {
            ("citations", reference.name, statement.rank, reference.fingerprint)
            for statement in record.content.statements
            for reference in statement.citations
            if statement.stands
        }
    if record.index_row:
        rows.append(("index_rows", *record.index_row))
    problems = {e.path or path: (e.line, e.message, e.hint) for e in record.errors}
    facts = {**record.facts, "problems": problems, "expires": record.expires}
    facts["scopes"] = scopes_of(record.content.statements)
    return rows + [("facts", name, packed(value)) for name, value in facts.items() if value]


def unfilled_kinds(database: Database, file: int) -> list[str]:
    query = "SELECT 1 FROM text_to_add WHERE kind = ? AND file = ?"
    return [kind for kind in TEXT_KINDS if database.read(query, kind, file)]


def forget_text(database: Database, file: int) -> None:
    database.write("DELETE FROM statements WHERE file = ?", file)
    database.write("DELETE FROM text_to_remove WHERE file = ?", file)
    waiting = [(kind, file) for kind in TEXT_KINDS]
    database.write_many("DELETE FROM text_to_add WHERE kind = ? AND file = ?", waiting)


def _checksum(stamps: dict[str, int]) -> int:
    """Comparing this is quicker than loading the stamps. Another order only costs that time."""
    return hash((crc32(os.fsencode("\0".join(stamps))), *stamps.values()))


def _is_redaction(old: list[Content], new: list[Content]) -> bool:
    def marks(contents: list[Content]) -> int:
        texts = (text for one in contents for text in (one.names, one.tags, *one.passages()))
        return sum(text.count(REDACTED) for text in texts)

    had, has = (any(one.has_secret for one in contents) for contents in (old, new))
    return (had and not has) or marks(new) > marks(old)


def _words(content: Content) -> set[str]:
    return set(" ".join([content.names, content.tags, *content.passages()]).split())
