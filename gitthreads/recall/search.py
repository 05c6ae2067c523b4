"""Finding threads by their words."""

from collections.abc import Iterable
from re import Pattern

from gitthreads.errors import UsageError
from gitthreads.index.full_text import FullText, Match, with_full_text
from gitthreads.index.index import Index
from gitthreads.index.summaries import problems, summary_from, summary_of
from gitthreads.index.words import Query
from gitthreads.knowledge.statement import Statement, joined
from gitthreads.model import Problem, Results
from gitthreads.recall.quotable import Quotable
from gitthreads.recall.snippet import best_snippet, matched_spans
from gitthreads.sources import threads as source
from gitthreads.sources.others import OTHERS, YOURS
from gitthreads.store.dates import Dates
from gitthreads.threads.listing import Filter
from gitthreads.threads.store import ThreadStore, warn_if_incomplete, warn_of_other_stores


class Hit:
    """A thread that matches. `entry` is the number of the entry that `snippet` is from, if any.

    `mark` says so if that text no longer stands. `date` is the day of the thread's last activity,
    from git or the file's name if the thread states none.
    """

    def __init__(
        self, found: Quotable, lines: list[Statement], patterns: list[Pattern[str]], *otherwise: str
    ) -> None:
        self.id = found.id
        self.thread = summary_from(found.fields)
        self.date = self.thread.last_active_on
        self.superseded_by = found.superseded_by
        self.origin, self.caveat = found.origin, found.caveat
        self.patterns = patterns
        current = [one for one in lines if not one.is_withdrawn and one.state != "lapsed"]
        lines = [*current, *(one for one in lines if one.is_withdrawn or one.state == "lapsed")]
        texts = [*map(_searched_text, lines), *otherwise]
        at, self.snippet = best_snippet(texts, patterns, preferred=len(current))
        line = lines[at] if at < len(lines) else None
        self.entry = line.entry if line else None
        self.mark = joined(line.fate, "disputed" * line.disputed) if line else ""

    @property
    def matches(self) -> list[tuple[int, int]]:
        """The start and end of each match in the snippet."""
        return matched_spans(self.snippet, self.patterns)

    def to_json(self) -> dict[str, object]:
        names = ("snippet", "entry", "date", "mark", "superseded_by")
        return {**self.thread.to_json(), **{name: getattr(self, name) for name in names}}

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
    store: ThreadStore,
    query: str,
    status: str = "all",
    *,
    tags: Iterable[str] = (),
    ref: str | None = None,
    owner: str | None = None,
    stale: int | None = None,
    limit: int | None = 20,
) -> Hits:
    """The threads that hold every word, the best first. A limit of None or 0 gives all."""
    wanted = Filter(status, tags=tags, ref=ref, owner=owner, stale=stale)
    check_limit(limit)
    words, index = Query(query), store.index(source, *OTHERS)

    def find(text: FullText) -> Hits:
        matches = [match for part in words.expressions() for match in text.ranked(part)]
        files = passing(index, matches, wanted)
        patterns = words.patterns() if files else []
        threads = (Quotable(index, file) for file in files[: limit or None])
        shown = [Hit(one, _without_repeats(one), patterns, one.title, one.tags) for one in threads]
        unreadable = [one for each in (source, *YOURS) for one in problems(index, each)]
        return Hits(shown, unreadable, len(files) - len(shown), len(matches) - len(files))

    hits = with_full_text(index, "words", find)
    add_dates(Dates(store.repository), hits)
    warn_if_incomplete(store, index, hits.problems)
    warn_of_other_stores(store, index)
    return hits


def add_dates(dates: Dates, hits: Iterable[Hit]) -> None:
    for hit in hits:
        if not (hit.date or hit.origin):
            hit.date = dates.of(hit.thread.path)[1]


def check_limit(limit: int | None) -> None:
    if limit is not None and limit < 0:
        raise UsageError("the limit cannot be negative", hint="a limit of 0 gives every hit")


def passing(index: Index, matches: list[Match], wanted: Filter) -> list[int]:
    files = [file for file, status in matches if status in wanted.statuses]
    if wanted.is_by_status_only:  # loading every summary is slow
        return files
    return [file for file in files if wanted.matches(summary_of(index, file))]


def _without_repeats(thread: Quotable) -> list[Statement]:
    return [one for one in thread.lines if not one.is_repeat]


def _searched_text(line: Statement) -> str:
    """A typed item as it was written, after the heading that gives it its sense."""
    if not line.markdown:
        return line.text
    needs_heading = line.text.startswith(f"{line.heading}: ") and line.heading not in line.markdown
    return f"{line.heading}: {line.markdown.removeprefix('- ')}" if needs_heading else line.markdown
