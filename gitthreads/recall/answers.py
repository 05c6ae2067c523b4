"""Answering a question from the threads, and from the ledger's landed rules."""

from __future__ import annotations

from collections import namedtuple

from gitthreads.citations.marks import Marks
from gitthreads.citations.mentions import find_mentions
from gitthreads.recall.index.database import Database, has_index, with_database
from gitthreads.recall.index.sources import with_paused_work
from gitthreads.recall.index.tables import Index
from gitthreads.recall.ranking.cited import with_citing_lifted
from gitthreads.recall.ranking.question import QuestionTerms
from gitthreads.recall.ranking.rank import Ranking
from gitthreads.recall.ranking.reading import Reading
from gitthreads.recall.rules import matching_rules
from gitthreads.recall.search import Hit, Hits, add_dates, check_limit, passing, unreadable
from gitthreads.recall.snippet import best_snippet, excerpt
from gitthreads.store.scan import Scan
from gitthreads.store.successors import Successors
from gitthreads.threads.listing import Filter
from gitthreads.threads.store import ThreadStore, warn_if_incomplete

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gitthreads.model import Problem
    from gitthreads.recall.index.record import Line

_MATCHES = 2
_STANDING = 4
_QUOTE_CHARACTERS = 400
_THREAD_CHARACTERS = 2_000_000


class Quote(namedtuple("Quote", "entry kind date text corrects mark", defaults=("",))):
    """An entry, or the part of a long text that matters. `entry` is None outside the entries.

    `mark` says so if the code that it cites has changed or gone, or if it is disputed.
    """

    entry: int | None
    kind: str
    date: str | None
    text: str
    corrects: list[int]
    mark: str


class Answer(Hit):
    """A hit with the `entries` that match best, and what else is `standing` in the thread."""

    def __init__(self, ranking: Ranking, key: int, marks: Marks, successors: Successors) -> None:
        reading = Reading(ranking, key, _THREAD_CHARACTERS)
        patterns, path = reading.patterns(), ranking.index.path(key)
        self.superseded_by = successors.of(reading.id, reading.created)

        def quote(line: Line) -> Quote:
            text = excerpt(line[3], patterns, _QUOTE_CHARACTERS)
            mark = (marks.of(path, line[0], line[3]) + reading.dispute(line)).strip()
            return Quote(*line[:3], text, reading.corrected_by(line), mark)

        matches = reading.matches(_MATCHES)
        others = reading.others(matches)
        matches = matches or ([] if others else reading.opening())
        self.entries = [quote(line) for line in matches]
        self.standing = [quote(line) for line in others[:_STANDING]]
        self.standing_omitted = len(others) - len(self.standing)
        shown = [(line[0], line[3]) for line in matches or others][:1] or [(None, reading.title)]
        super().__init__(reading.summary(), *best_snippet(shown, patterns), patterns)

    def to_json(self) -> dict[str, object]:
        return {
            **super().to_json(),
            "entries": [quote._asdict() for quote in self.entries],
            "standing": [quote._asdict() for quote in self.standing],
            "standing_omitted": self.standing_omitted,
            "superseded_by": self.superseded_by,
        }


class Answers(Hits):
    """Hits that are each an `Answer`. `rules` has the class and text of each rule that matches."""

    def __init__(
        self, hits: Iterable[Answer], problems: Iterable[Problem], omitted: int, hidden: int
    ) -> None:
        super().__init__(hits, problems, omitted, hidden)
        self.rules: list[tuple[str, str]] = []

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[Answer]: ...

    def to_json(self) -> dict[str, object]:
        rules = [{"class": name, "text": text} for name, text in self.rules]
        return {**super().to_json(), "rules": rules}


def recall(
    store: ThreadStore, text: str, wanted: Filter, *, by_status_only: bool, limit: int | None
) -> Answers:
    check_limit(limit)
    question, scan = QuestionTerms(text), Scan(store.repository)
    stamps = with_paused_work(store.repository, scan.stamps)
    marks, citing = Marks(store.repository), _threads_citing_files_in(store, text)

    def find(database: Database) -> Answers:
        index = Index(database, store.repository, stamps, store.progress)
        ranking = Ranking(index, question)
        matches = with_citing_lifted(index, ranking.best(), citing)
        keys = passing(index, matches, wanted, by_status_only)
        successors = Successors(index.supersedes())
        shown = [Answer(ranking, key, marks, successors) for key in keys[: limit or None]]
        places = {hit.id: at for at, hit in enumerate(shown)}
        # A hit follows the one that supersedes it.
        shown.sort(
            key=lambda hit: max(places[hit.id], places.get(hit.superseded_by or "", -1) + 0.5)
        )
        problems = unreadable(scan, index.problems)
        return Answers(shown, problems, len(keys) - len(shown), len(matches) - len(keys))

    found = (
        with_database(store.repository, find)
        if stamps or has_index(store.repository)
        else Answers([], unreadable(scan, {}), 0, 0)
    )
    if by_status_only:  # a rule has no tag, reference or owner
        found.rules = matching_rules(store, question)
    add_dates(store, found)
    warn_if_incomplete(store, found.problems)
    return found


def _threads_citing_files_in(store: ThreadStore, text: str) -> set[str]:
    if not find_mentions(store.repository, text[:4000]):
        return set()
    from gitthreads.citations.locator import Locator
    from gitthreads.citations.lookup import CitedNames
    from gitthreads.git.timed import TimedGit

    names, locator = CitedNames(store.repository), Locator(TimedGit(store.repository))
    names.refresh(lambda: locator)
    return names.threads_citing_names_in(text)
