"""`Index`: what the sources hold, never stale. Every reader asks this."""

import marshal
import os
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, TypeVar

from gitthreads.git.repository import Repository
from gitthreads.index.database import FAILURES, Database, exists
from gitthreads.index.memos import memos_in, read_memo
from gitthreads.index.source import Content, Source, Stamps
from gitthreads.index.time_limit import Progress, TimeLimit
from gitthreads.index.updating import GENERATION, Update
from gitthreads.knowledge.statement import Statement
from gitthreads.knowledge.successors import Successors, as_replaced

Result = TypeVar("Result")
# The line, the cause and the next step, by the path that could not be read.
Failures = dict[str, tuple[int | None, str, str | None]]

# The saved file, a new one, a copy in memory, and an empty one in memory.
_TRIES = 4


class Index:
    """It looks at the sources' files once, and answers for those sources alone.

    With a `limit`, files may be left `unread`, and then nothing is given from them. Without
    `update`, it answers from what was last saved.
    """

    def __init__(
        self,
        repository: Repository,
        *sources: Source,
        progress: Progress | None = None,
        limit: TimeLimit | None = None,
        update: bool = True,
    ) -> None:
        self.repository = repository
        self.progress = progress
        self.source_names = ", ".join(f"'{source.NAME}'" for source in sources)
        self.stamps: dict[str, Stamps] = {}
        self.unread: set[str] = set()
        self._sources = sources if update else ()
        self._limit = limit
        self._is_querying = False
        self.generation: object = ()  # no state's value
        if not exists(repository):  # a repository that does not use gitthreads gets no file
            self.stamps = {source.NAME: source.stamps(repository) for source in self._sources}
        is_used = exists(repository) or any(each.files for each in self.stamps.values())
        self.database = Database(repository, create=is_used and update)
        self.query(lambda _: None)

    def __del__(self) -> None:
        if "database" in vars(self):
            self.database.close()

    def query(
        self, ask: Callable[[Database], Result], prepare: Callable[[], None] | None = None
    ) -> Result:
        """Ask one version of the database. It is mended, or replaced, until that works."""
        if self._is_querying:
            return ask(self.database)
        for tries_left in reversed(range(_TRIES)):
            try:
                if self.database.get_state(GENERATION) != self.generation:
                    self._update()
                if prepare:
                    prepare()
                with self.database.reading():
                    if self.database.get_state(GENERATION) == self.generation:
                        self._is_querying = True
                        return ask(self.database)
                raise BlockingIOError("another process is changing the index")
            except FAILURES as error:
                if not tries_left:
                    raise
                self.database.recover(error)
                self.generation = ()
            finally:
                self._is_querying = False
        raise AssertionError("the last try returns or raises")

    def rows(self, statement: str, *values: object) -> list[Any]:
        return self.query(lambda database: database.read(statement, *values))

    def memo(self, name: str, key: object) -> Any:
        """As `read_memo`, with no second connection."""
        with memos_in(self.database, only_to_read=True):
            return read_memo(self.repository, name, key)

    def facts(self, name: str, source: Source | None = None) -> dict[str, Any]:
        """By path, for each file that has the fact. Each source says which it keeps."""
        sources = f"'{source.NAME}'" if source else self.source_names
        statement = (
            "SELECT path, value FROM facts CROSS JOIN files ON id = file "
            f"WHERE name = ? AND source IN ({sources})"
        )
        return self.query(
            lambda database: {
                os.fsdecode(path): marshal.loads(value)
                for path, value in database.read(statement, name)
            }
        )

    def failures(self, source: Source | None = None) -> Failures:
        """What could not be read, in one source or in all."""
        found: Failures = {}
        for each in self.facts("problems", source).values():
            found |= each
        for name, stamps in self.stamps.items():
            for error in stamps.errors if source is None or name == source.NAME else ():
                found[error.path or ""] = (error.line, error.message, error.hint)
        return found

    def paths(self, source: Source) -> dict[str, int]:
        """All the source's files, also those that cannot be read."""
        return self.stamps[source.NAME].files

    def fields(self, condition: str, *values: object, limit: int = -1) -> list[dict[str, Any]]:
        """Those of each `Summary` that meets an SQL condition, the most recently active first."""
        statement = (
            "SELECT summary FROM threads CROSS JOIN summaries USING (file) "
            f"WHERE source IN ({self.source_names}) AND ({condition}) "
            f"ORDER BY age, path LIMIT {limit}"
        )
        return self.query(
            lambda database: [marshal.loads(row) for (row,) in database.read(statement, *values)]
        )

    def files(self, paths: Iterable[str]) -> list[int]:
        """The ids of these files, which hold only within one `query`."""
        statement = f"SELECT id FROM files WHERE path = ? AND source IN ({self.source_names})"
        return [file for path in paths for (file,) in self.rows(statement, os.fsencode(path))]

    def content(self, file: int) -> Content:
        """Inside `query`. Its statements say what supersedes their thread."""
        [(data,)] = self.database.read("SELECT data FROM statements WHERE file = ?", file)
        content = Content.unpack(data)
        for claim in (
            filter(None, map(self._replaced.get, content.aliases)) if content.aliases else ()
        ):
            content = content._replace(statements=as_replaced(content.statements, *claim))
        if withdrawn := self._withdrawn:
            said = (
                one._replace(elsewhere=withdrawn.get((one.path, one.id), "")) for one in content[0]
            )
            content = content._replace(statements=list(said))
        for thread in self.fields("file = ?", file) if self.successors else ():
            if by := self.successors.of(thread["id"], thread["created"]):
                marked = [one._replace(superseded_by=by) for one in content.statements]
                return content._replace(statements=marked)
        return content

    def statements(self, paths: Iterable[str]) -> list[Statement]:
        """Those of each of these files in turn."""
        wanted = list(paths)
        return self.query(
            lambda _: [one for file in self.files(wanted) for one in self.content(file).statements]
        )

    def records(self, source: Source) -> list[str]:
        """The paths of its files and of their parts, in order."""
        rows = self.rows("SELECT path FROM files WHERE source = ? ORDER BY id", source.NAME)
        return sorted((os.fsdecode(path) for (path,) in rows), key=lambda p: p.partition("#")[0])

    @cached_property
    def _replaced(self) -> dict[str, tuple[bool, str]]:
        """By alias: whether only in part, and by what. A claim to the whole of it wins."""
        claims = (claim for each in self.facts("replaces").values() for claim in each)
        return {alias: (in_part, by) for alias, in_part, by in sorted(claims, reverse=True)}

    @cached_property
    def _withdrawn(self) -> dict[tuple[str, str], str]:
        """By path and id, what other worktrees have corrected or retired."""
        return {key: how for each in self.facts("withdraws").values() for key, how in each.items()}

    @cached_property
    def successors(self) -> Successors:
        return Successors(self.facts("supersedes").values())

    def _update(self) -> None:
        self.generation = self.database.get_state(GENERATION)
        first_look = {} if self.generation else self.stamps  # an empty index has nothing newer
        self.stamps, self.unread = dict(self.stamps), set()
        for source in self._sources:
            update = Update(self.database, self.repository, source)
            update.run(self.progress, self._limit, first_look.get(source.NAME))
            self.stamps[source.NAME] = update.stamps
            self.unread |= update.unread
            self.generation = update.generation
