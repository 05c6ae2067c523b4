"""Answering a question from every source."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from gitthreads.citations.locator import Locator
from gitthreads.citations.lookup import CitedNames
from gitthreads.citations.marks import Marks, code_mark
from gitthreads.citations.mentions import find_mentions
from gitthreads.config.folders import uses_meaning
from gitthreads.git.messages import Commit
from gitthreads.git.timed import TimedGit
from gitthreads.index.full_text import FullText, with_full_text
from gitthreads.index.index import Index
from gitthreads.index.summaries import problems
from gitthreads.knowledge.statement import HISTORY, Statement
from gitthreads.model import Problem
from gitthreads.recall.commits import commits_about, warn_of_gaps
from gitthreads.recall.quotable import Quotable, label_of, mark_of
from gitthreads.recall.ranking.question import QuestionTerms
from gitthreads.recall.ranking.rank import Ranking, threads_citing_files_in, with_citing_lifted
from gitthreads.recall.ranking.reading import Reading
from gitthreads.recall.ranking.vocabulary import EVERYDAY_WORDS
from gitthreads.recall.search import Hit, Hits, add_dates, check_limit, passing
from gitthreads.recall.snippet import excerpt
from gitthreads.sources import landed_rules, registry
from gitthreads.sources.others import OTHERS, YOURS
from gitthreads.sources.work_tree import IN_WORK_TREE
from gitthreads.store.dates import Dates
from gitthreads.store.settings import Settings
from gitthreads.text import plural, printable
from gitthreads.threads.listing import Filter
from gitthreads.threads.store import ThreadStore, warn_if_incomplete, warn_of_other_stores

if TYPE_CHECKING:
    from gitthreads.recall.meaning.nearness import Nearness

_USUAL_LIMIT = 5
# A document or commit needs this share of the best hit's coverage, and a commit this much anyway.
_NEAR_THE_BEST = 0.7
_ENOUGH_FOR_A_COMMIT = 0.45
_MATCHES = 2
_STANDING = 4
_RULES = 3
_QUOTE_CHARACTERS = 400
_THREAD_CHARACTERS = 2_000_000


class Quote(NamedTuple):
    """An entry, or the part of a long text that matters. `entry` is None outside the entries.

    `mark` says so if the code that it cites has changed or gone, or if it is disputed or retired.
    """

    entry: int | None
    kind: str
    date: str | None
    text: str
    corrects: list[int]
    mark: str = ""
    line: int | None = None  # in a document


class Answer(Hit):
    """A hit with the `entries` that match best, and what else is `standing` in the thread."""

    def __init__(self, reading: Reading, marks: Marks, dates: Dates) -> None:
        patterns, statements = reading.patterns(), reading.thread.statements
        matches = reading.matches(_MATCHES)
        others = reading.others(matches)
        matches = matches or ([] if others else reading.opening())
        best = [one._replace(markdown="") for one in matches or others][:1]
        super().__init__(reading.thread, best, patterns, *([] if best else [reading.title]))
        shown = dates.fill_in([*matches, *others[:_STANDING]])
        outdated = marks.outdated(statements)

        def quote(line: Statement) -> Quote:
            replaced = (one for one in statements if one.state == "corrected" and one.entry)
            return Quote(
                line.entry,
                label_of(line),
                line.date,
                excerpt(line.text, patterns, _QUOTE_CHARACTERS),
                [one.entry or 0 for one in replaced if line.entry in one.settled_by],
                (code_mark(line, outdated) + mark_of(line)).strip(),
                line.line,
            )

        self.entries = list(map(quote, shown[: len(matches)]))
        self.standing = list(map(quote, shown[len(matches) :]))
        self.standing_omitted = len(others) - len(self.standing)

    def to_json(self) -> dict[str, object]:
        return {
            **super().to_json(),
            **({"origin": self.origin, "status": self.caveat or None} if self.origin else {}),
            "entries": [quote._asdict() for quote in self.entries],
            "standing": [quote._asdict() for quote in self.standing],
            "standing_omitted": self.standing_omitted,
        }


class Answers(Hits):
    """Hits that are each an `Answer`. `rules` has the class and text of each rule that matches.

    `commits` are those whose messages match, and that are no hit themselves. `fallback` says why
    meaning was not used, or not for every thread, although it is turned on.
    """

    def __init__(
        self, hits: Iterable[Answer], problems: Iterable[Problem], omitted: int, hidden: int
    ) -> None:
        super().__init__(hits, problems, omitted, hidden)
        self.rules: list[tuple[str, str]] = []
        self.commits: list[Commit] = []
        self.fallback: str | None = None

    if TYPE_CHECKING:

        def __iter__(self) -> Iterator[Answer]: ...

    def to_json(self) -> dict[str, object]:
        rules = [{"class": name, "text": text} for name, text in self.rules]
        return {
            **super().to_json(),
            "rules": rules,
            "commits": [one.to_json() for one in self.commits],
            "fallback": self.fallback,
        }


def recall(
    store: ThreadStore,
    text: str,
    status: str = "all",
    *,
    tags: Iterable[str] = (),
    ref: str | None = None,
    owner: str | None = None,
    stale: int | None = None,
    limit: int | None = 5,
) -> Answers:
    """What the threads say about a question, a task or a pasted error, the best first."""
    wanted = Filter(status, tags=tags, ref=ref, owner=owner, stale=stale)
    check_limit(limit)
    repository, question = store.repository, QuestionTerms(text)
    index = store.index(*registry.ALL, *OTHERS)
    citing = _threads_citing_files_in(index, text)

    near: Nearness | None = None
    fallback = None

    def find(
        full_text: FullText, nearness: Callable[[], "Nearness | None"] = lambda: None
    ) -> tuple[list[Reading], int, int]:
        nonlocal near
        ranking, near = Ranking(full_text, question), nearness()
        matches = ranking.best_for_a_question()
        matches = with_citing_lifted(
            index, near.fused(matches, ranking) if near else matches, citing
        )
        files = passing(index, matches, wanted)
        read = [Reading(ranking, file, _THREAD_CHARACTERS) for file in files[: limit or None]]
        if limit and limit <= _USUAL_LIMIT:
            read = _without_padding(read, near)
        read = list(map(near.point_out, read)) if near else read
        return read, len(files) - len(read), len(matches) - len(files)

    by_meaning = None
    if question and uses_meaning():
        from gitthreads.recall.meaning.installed import COMMAND_SECONDS, SET_UP, ModelError
        from gitthreads.recall.meaning.loading import prepare_nearness

        try:
            nearness = prepare_nearness(index, text, question, COMMAND_SECONDS)
            by_meaning = with_full_text(index, "terms", partial(find, nearness=nearness))
        except ModelError as error:
            fallback = error.as_notice()
        if near and near.waiting:
            count = plural(len(near.waiting), "thread")
            fallback = f"matched {count} by words only; to embed the rest, {SET_UP}"
    readings, omitted, hidden = by_meaning or with_full_text(index, "terms", find)
    marks, dates = Marks(repository), Dates(repository)
    shown = [Answer(reading, marks, dates) for reading in readings]
    places = {name: at for at, one in enumerate(readings) for name in _names_of(one.thread)}
    # A hit follows the one that supersedes it.
    shown.sort(key=lambda hit: max(places[hit.id], places.get(hit.superseded_by or "", -1) + 0.5))
    unreadable = [one for source in (*IN_WORK_TREE, *YOURS) for one in problems(index, source)]
    found = Answers(shown, unreadable, omitted, hidden)
    if fallback:
        found.fallback = str(fallback)
        store.notify(fallback)
    if wanted.is_by_status_only:  # a rule has no tag, reference or owner
        found.rules = _matching_rules(index.statements(index.paths(landed_rules)), question, near)
        for problem in problems(index, landed_rules):
            store.notify(f"the ledger's rules were not searched: {problem}")
        if status == "all" and Settings(repository, in_hook=True).get("sources.history"):
            found.commits = commits_about(index, question, {hit.thread.path for hit in shown})
    warn_of_gaps(store, index)
    warn_of_other_stores(store, index)
    add_dates(dates, found)
    warn_if_incomplete(store, index, found.problems)
    return found


def _without_padding(read: list[Reading], near: "Nearness | None") -> list[Reading]:
    """Documents and history are large, so some part of them has a word of any question."""
    if not any(one.thread.origin for one in read):
        return read
    coverage = {one: one.coverage() for one in read}
    needed = min(max(coverage.values()) * _NEAR_THE_BEST, 0.99)  # all of it is always enough

    def is_enough(one: Reading) -> bool:
        if not (first := one.thread.first) or (near and near.is_strong(one)):
            return True
        if first.source == HISTORY:
            return coverage[one] >= max(needed, _ENOUGH_FOR_A_COMMIT)
        return one is read[0] or coverage[one] >= needed

    kept = list(filter(is_enough, read))
    successors = {one.thread.superseded_by for one in kept}
    return [one for one in read if one in kept or successors.intersection(_names_of(one.thread))]


def _names_of(hit: Quotable) -> list[str]:
    """A record's successor is named by its file, or by the number in its title."""
    number = hit.title.partition(" ")[0].rstrip(":.")
    return [hit.id, hit.path, number] if hit.origin else [hit.id]


def _matching_rules(
    rules: list[Statement], question: QuestionTerms, near: "Nearness | None"
) -> list[tuple[str, str]]:
    """The class and text of each, the best first. One everyday word is not a match."""
    if not rules:
        return []
    found = [set(words) - {""} for words in question.read([f"{r.id} {r.text}" for r in rules])]
    everyday = question.among(EVERYDAY_WORDS) if len(question.terms) > 1 else set()
    scores = [sum(0.5 if term in everyday else 1 for term in terms) for terms in found]
    enough = max(1, max(scores) * 0.6)
    best = [
        at for at in sorted(range(len(rules)), key=lambda at: -scores[at]) if scores[at] >= enough
    ]
    texts = [printable(rule.text) for rule in rules]
    best += near.among(texts) if near else []
    return [(rules[at].id, texts[at]) for at in dict.fromkeys(best)][:_RULES]


def _threads_citing_files_in(index: Index, text: str) -> set[str]:
    if not find_mentions(index.repository, text[:4000]):
        return set()
    names = CitedNames(index)
    names.refresh(Locator(TimedGit(index.repository)).find)
    return threads_citing_files_in(names, text)
