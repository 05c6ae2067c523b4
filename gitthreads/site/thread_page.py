"""One thread, as its own page and the other pages need it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from gitthreads import times
from gitthreads.briefing.brief import Brief
from gitthreads.citations.citation import Citation
from gitthreads.formats.traits import traits_of
from gitthreads.knowledge.selecting import once_each
from gitthreads.knowledge.statement import BINDING_KINDS, Statement, replacements, supersession
from gitthreads.model import Entry, Question, Summary, Thread, short_hash
from gitthreads.site.links import entry_anchors

# attribute: (as the entry that has it says it, as its target says it unless its state does)
_RELATIONS = {
    "corrects": ("Corrects", ""),
    "settles": ("Replaces", ""),
    "answers": ("Answers", ""),
    "done": ("Finishes", ""),
    "retires": ("Retires", ""),
    "confirms": ("Confirms", "Confirmed by"),
    "reopens": ("Reopens", "Reopened by"),
    "acks": ("Acknowledges", "Acknowledged by"),
}
_QUIET_DAYS = 14


class Relation(NamedTuple):
    """A link to another statement. `fate` says so if that one's text no longer stands."""

    words: str
    anchor: str
    text: str
    fate: str = ""


@dataclass
class Event:
    """An entry on the timeline."""

    entry: Entry
    statement: Statement
    anchor: str
    citations: list[Citation]
    relations: list[Relation] = field(default_factory=list)

    @property
    def state(self) -> str:
        """Empty for one that simply stands."""
        statement = self.statement
        if statement.stands:
            return "disputed" * statement.disputed
        return "retired" if statement.retired else statement.state

    @property
    def time(self) -> str:
        written = self.entry.timestamp or ""
        moment = times.parse_timestamp(written) if ":" in written else None
        return moment.strftime("%H:%M %Z").strip() if moment else ""


@dataclass
class StandingDecision:
    """A constraint, decision or dead end that still stands, recorded or typed by hand."""

    thread: Summary
    statement: Statement
    address: str  # empty for a document's record or a commit, which has no page
    citations: list[Citation]

    @property
    def instant(self) -> float:
        number = self.statement.entry
        entries = self.thread.entries if isinstance(self.thread, Thread) else ()
        written = number and entries[number - 1].timestamp
        return times.instant(written or self.statement.date)

    @property
    def outdated(self) -> list[Citation]:
        return [citation for citation in self.citations if citation.outdated]


class ThreadPage:
    def __init__(
        self, thread: Thread, statements: list[Statement], address: str, citations: list[Citation]
    ) -> None:
        self.thread = thread
        self.statements = statements
        self.address = address
        self.brief = Brief(thread, statements)
        self.superseded = supersession(
            thread.id, statements[0].superseded_by if statements else None
        )
        is_repeat = any(thread.context in text for name, text in thread.sections if not name)
        is_repeat |= traits_of(thread).context_is_first_entry
        self.context = "" if is_repeat else thread.context
        self.anchors = entry_anchors(thread)
        self._cited: dict[str, list[Citation]] = defaultdict(list)
        for citation in citations:
            for name in {citation.id, citation.entry_id or citation.id}:
                self._cited[name].append(citation)
        self.citations = sorted(_once(citations), key=lambda one: (not one.outdated, one.place))
        self.timeline = [
            Event(entry, one, self.anchors[entry.number], self._cited.get(one.id, []))
            for entry, one in zip(thread.entries, statements, strict=False)
        ]
        self._relate()
        self.questions = self._questions()
        typed = statements[len(self.timeline) :]
        self.withdrawn = [one for one in typed if one.settled_by and one.kind != "question"]
        self.decisions = [
            StandingDecision(
                thread, one, f"{address}#{self.link(one)}", _once(self._cited.get(one.id, []))
            )
            for one in (*reversed(statements[: len(self.timeline)]), *once_each(typed))
            if one.kind in BINDING_KINDS and one.stands
        ]

    @property
    def quiet_days(self) -> int:
        day = self.thread.last_active_on
        return times.days_since(day) if day else 0

    @property
    def is_quiet(self) -> bool:
        """A thread that waits is meant to be."""
        return self.thread.active and not self.thread.wait and self.quiet_days >= _QUIET_DAYS

    def link(self, statement: Statement) -> str:
        """Its anchor, or for an item typed by hand that of the text around it."""
        attributes, thread = statement.attributes, self.thread
        if number := statement.entry or attributes.get("in_entry"):
            return self.anchors[number]
        if "question" in attributes:
            return statement.id
        if statement.kind == "resolution":
            return "resolution"
        names = {name: f"section-{at}" for at, (name, _) in enumerate(thread.sections)}
        names[thread.next_steps_heading or "Next steps"] = "next-steps"
        return (
            "context" if "context" in attributes else names.get(attributes.get("section", ""), "")
        )

    def settlers(self, statement: Statement) -> list[Relation]:
        """The entries that correct, finish, answer or retire it, as they stand now."""
        verb = statement.fate.partition(" entry")[0].capitalize()
        return [self._to(one, verb) for one in replacements(statement, self.statements)]

    def _to(self, statement: Statement, verb: str) -> Relation:
        words = f"{verb} entry {statement.entry}" if statement.entry else verb
        fate = statement.fate if statement.is_withdrawn else ""
        return Relation(words, self.link(statement), statement.text, fate)

    def _relate(self) -> None:
        by_id = {one.id: one for one in self.statements}
        by_id |= {short_hash(q.text): by_id[q.id] for q in self.thread.questions if q.id in by_id}
        for event in self.timeline:
            event.relations += self.settlers(event.statement)
        for event in self.timeline:
            for attribute in (name for name in _RELATIONS if name in event.entry.attributes):
                does, undergoes = _RELATIONS[attribute]
                for name in event.entry.targets(attribute):
                    target = by_id.get(name)
                    event.relations.append(
                        self._to(target, does) if target else Relation(does, "", name)
                    )
                    if undergoes and target and target.entry:
                        self.timeline[target.entry - 1].relations.append(
                            self._to(event.statement, undergoes)
                        )

    def _questions(self) -> list[tuple[Question, Statement]]:
        asked = {one.attributes.get("question", one.id): one for one in self.statements}
        return [(question, asked[question.id]) for question in self.thread.questions]


def _once(citations: Iterable[Citation]) -> list[Citation]:
    """One for each place: an outdated one, if there is any."""
    return list({one.place: one for one in sorted(citations, key=lambda c: c.outdated)}.values())
