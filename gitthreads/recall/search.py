"""Finding threads by their words."""

from __future__ import annotations

from gitthreads.errors import UsageError
from gitthreads.model import Results
from gitthreads.recall.index.database import Database, has_index, with_database
from gitthreads.recall.index.sources import with_paused_work
from gitthreads.recall.index.tables import Index
from gitthreads.recall.index.words import Query
from gitthreads.recall.snippet import best_snippet, matched_spans
from gitthreads.store.cache.rows import problems_in
from gitthreads.store.scan import Scan
from gitthreads.threads.listing import Filter
from gitthreads.threads.store import ThreadStore, warn_if_incomplete

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from re import Pattern
    from typing import Any

    from gitthreads.model import Problem, Summary


class Hit:
    """A thread that matches. `entry` is the number of the entry that `snippet` is from, if any.

    `date` is the day of its last activity, from git or the file's name if the thread states none.
    """

    def __init__(
        self, thread: Summary, entry: int | None, snippet: str, patterns: list[Pattern[str]]
    ) -> None:
        self.id = thread.id
        self.thread = thread
        self.date = thread.last_active_on
        self.entry = entry
        self.snippet = snippet
        self._patterns = patterns

    @property
    def matches(self) -> list[tuple[int, int]]:
        """The start and end of each match in the snippet."""
        return matched_spans(self.snippet, self._patterns)

    def to_json(self) -> dict[str, object]:
        return {
            **self.thread.to_json(),
            "snippet": self.snippet,
            "entry": self.entry,
            "date": self.date,
        }

    def __repr__(self) -> str:
        return f"Hit({self.id!r}, {self.snippet!r})"


class Hits(Results[Hit]):
    """The best hit first. `omitted` counts those past the limit, `hidden` those filtered out."""

    def __init__(
        self, hits: Iterable[Hit], problems: Iterable[Problem], omitted: int, hidden: int
    ) -> None:
        super().__init__(hits, problems)
        self.omitted = omitted
        self.hidden = hidden

    def to_json(self) -> dict[str, object]:
        return {
            "hits": [hit.to_json() for hit in self],
            "omitted": self.omitted,
            "hidden": self.hidden,
            "problems": [problem.to_json() for problem in self.problems],
        }


def search(
    store: ThreadStore, text: str, wanted: Filter, *, by_status_only: bool, limit: int | None
) -> Hits:
    """`by_status_only` means that the filter can skip loading summaries, which is slow."""
    check_limit(limit)
    query, scan = Query(text), Scan(store.repository)

    def find(database: Database) -> Hits:
        stamps = with_paused_work(store.repository, scan.stamps)
        index = Index(database, store.repository, stamps, store.progress)
        matches = [match for part in query.expressions() for match in index.ranked("words", part)]
        keys = passing(index, matches, wanted, by_status_only)
        patterns = query.patterns() if keys else []
        shown = [_hit(index, key, patterns) for key in keys[: limit or None]]
        own = {path: problem for path, problem in index.problems.items() if path in scan.stamps}
        return Hits(shown, unreadable(scan, own), len(keys) - len(shown), len(matches) - len(keys))

    if scan.stamps or has_index(store.repository):
        hits = with_database(store.repository, find)
    else:
        hits = Hits([], unreadable(scan, {}), 0, 0)
    add_dates(store, hits)
    warn_if_incomplete(store, hits.problems)
    return hits


def add_dates(store: ThreadStore, hits: Hits) -> None:
    if undated := [hit for hit in hits if not hit.date]:
        from gitthreads.threads.dates import Dates

        dates = Dates(store.repository)
        for hit in undated:
            hit.date = dates.of(hit.thread.path)[1]


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 0:
        raise UsageError("the limit cannot be negative", hint="a limit of 0 gives every hit")


def passing(
    index: Index, matches: list[tuple[int, str]], wanted: Filter, by_status_only: bool
) -> list[int]:
    keys = [key for key, status in matches if status in wanted.statuses]
    return keys if by_status_only else [key for key in keys if wanted.matches(index.summary(key))]


def unreadable(scan: Scan, files: dict[str, Any]) -> list[Problem]:
    folders = {error.path or "": (error.line, error.message, error.hint) for error in scan.errors}
    return problems_in(files | folders)


def _hit(index: Index, key: int, patterns: list[Pattern[str]]) -> Hit:
    thread = index.summary(key)
    (_, tags, passages), facts = index.content(key)
    passages = [*passages, (None, thread.title), (None, tags)]
    if facts["has_secret"]:
        from gitthreads.secrets import mask

        passages = [(number, mask(text)) for number, text in passages]
    return Hit(thread, *best_snippet(passages, patterns), patterns)
