"""One thread, as its own page and the other pages need it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from gitthreads import times
from gitthreads.briefing.brief import Brief
from gitthreads.citations.citation import Citation
from gitthreads.formats.remainder import Remainder
from gitthreads.formats.traits import traits_of
from gitthreads.knowledge.rule_terms import RuleTerms
from gitthreads.knowledge.selecting import once_each, standing
from gitthreads.knowledge.stated import targets_of
from gitthreads.knowledge.statement import BINDING_KINDS, Statement, replacements, supersession
from gitthreads.model import Entry, Question, Summary, Thread, short_hash
from gitthreads.site.links import entry_anchors
from gitthreads.text import bare_words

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
# The summary's groups, by kind.
_GROUPS = {
    "verdict": "Verdict",
    "constraint": "Rules and constraints",
    "decision": "Decisions",
    "dead-end": "Dead ends",
    "blocker": "Blockers",
    "next": "Next steps",
    "question": "Open questions",
    "changed": "On changed code",
}
_SHOWN_IN_GROUP = 4


class Group(NamedTuple):
    """A part of the summary. `folded` is behind "N more"."""

    kind: str
    name: str
    shown: list[Statement]
    folded: list[Statement]


class Section(NamedTuple):
    anchor: str
    name: str
    text: str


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
    def places(self) -> list[str]:
        """The code that it was given with `--file`, as it was then."""
        return list(map(str, self.statement.citations)) if self.statement.has_file_flag else []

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
    def written(self) -> str | None:
        """When, as exactly as is known."""
        number = self.statement.entry
        entries = self.thread.entries if isinstance(self.thread, Thread) else ()
        return entries[number - 1].timestamp if number and entries else self.statement.date

    @property
    def is_decided(self) -> bool:
        """Whether `log --type decision` gives it."""
        return self.statement.kind != "dead-end"

    @property
    def outdated(self) -> list[Citation]:
        return [citation for citation in self.citations if citation.outdated]


class ThreadPage:
    def __init__(
        self,
        thread: Thread,
        statements: list[Statement],
        remainder: Remainder,
        address: str,
        citations: list[Citation],
    ) -> None:
        self.thread = thread
        self.remainder = remainder
        self.statements = statements
        self.address = address
        self.brief = Brief(thread, statements)
        self.superseded = supersession(
            thread.id, statements[0].superseded_by if statements else None
        )
        written = self.brief.status
        self.status = "" if bare_words(written).lower() == bare_words(thread.status) else written
        self.sections = _sections(thread)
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
        self.asks = [] if self.superseded else standing(statements, "question", newest_first=True)
        typed = statements[len(self.timeline) :]
        self.withdrawn = [one for one in typed if one.settled_by and one.kind != "question"]
        self.decisions = [
            StandingDecision(thread, one, f"{address}#{self.link(one)}", self.cited_by(one))
            for one in (*reversed(statements[: len(self.timeline)]), *once_each(typed))
            if one.kind in BINDING_KINDS and one.stands
        ]

    def summary(self) -> list[Group]:
        """What stands, the newest entries first. No rule or mark of changed code is folded away."""
        changed = {name for name, own in self._cited.items() if any(one.outdated for one in own)}
        present = {one.kind for one in self.statements}
        kinds = [kind for kind in _GROUPS if kind in present]
        found = {kind: standing(self.statements, kind, newest_first=True) for kind in kinds}
        found["changed"] = [
            one
            for one in reversed(self.statements)
            if one.id in changed and one.kind not in _GROUPS and not one.is_repeat
        ]
        groups = []
        for kind, items in found.items():
            groups.append(group := Group(kind, _GROUPS[kind], [], []))
            for at, one in enumerate(items):
                is_rule = one.checks or (one.entry and kind == "constraint")
                fits = at < _SHOWN_IN_GROUP or len(items) == _SHOWN_IN_GROUP + 1
                (group.shown if fits or is_rule or one.id in changed else group.folded).append(one)
        return [group for group in groups if group.shown]

    @property
    def quiet_days(self) -> int:
        day = self.thread.last_active_on
        return times.days_since(day) if day else 0

    @property
    def is_quiet(self) -> bool:
        """Whether it has been idle for long. A thread that waits never counts."""
        return self.thread.active and not self.thread.wait and self.quiet_days >= _QUIET_DAYS

    def cited_by(self, statement: Statement) -> list[Citation]:
        return _once(self._cited.get(statement.id, []))

    def link(self, statement: Statement) -> str:
        """Its anchor, or for an item typed by hand that of the text around it."""
        attributes = statement.attributes
        if number := statement.entry or attributes.get("in_entry"):
            return self.anchors[number]
        if "question" in attributes:
            return statement.id
        name = attributes.get("section")
        named = [one for one in self.sections if one.name == name]
        if len(named) == 1:
            return named[0].anchor
        ending = bare_words(statement.text)[-30:]
        for section in (*named, *self.sections):
            if statement.kind not in ("resolution", "title") and ending in bare_words(section.text):
                return section.anchor
        is_ending = self.thread.resolution and statement.kind not in ("title", "status")
        return "resolution" if is_ending else "main"

    def texts(self) -> Iterator[tuple[str, str, bool]]:
        """All that the page says: each part's anchor, its text, and whether that is literal."""
        thread, wait = self.thread, self.thread.wait
        for event in self.timeline:
            said = event.statement
            yield event.anchor, event.entry.content, not event.entry.prose
            if terms := RuleTerms(said.scope, said.checks):
                yield event.anchor, str(terms), True
            yield from ((event.anchor, place, True) for place in event.places)
        for anchor, name, text in self.sections:
            yield from ((anchor, text, False), (anchor, name, False))
        yield from ((one.id, one.text, bool(asked.entry)) for one, asked in self.questions)
        yield "resolution", thread.resolution or "", self.is_resolved_by_entry
        yield "main", self.status, False
        for part in (wait.what, wait.why, known(wait.owner), wait.predicate) if wait else ():
            yield "wait", part or "", True
        yield from (("cited", citation.described, True) for citation in self.citations)
        for key, values in self.remainder.fields:
            yield "file", f"{key}: {', '.join(values)}", True
        yield from (("file", text, True) for text in (*self.remainder.lines, thread.path))

    @property
    def is_resolved_by_entry(self) -> bool:
        return any(entry.content == self.thread.resolution for entry in self.thread.entries)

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
                for name in targets_of(event.entry, event.statement, attribute):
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


def known(name: str | None) -> str:
    """An author or owner, unless the file only says that it has none."""
    return "" if name in (None, "unknown") else str(name)


def _sections(thread: Thread) -> list[Section]:
    """The text typed by hand: what is above the first heading, then the context, then the rest."""
    typed = [Section(f"section-{at}", *one) for at, one in enumerate(thread.sections)]
    above = [one for one in typed if not one.name]
    is_repeat = any(thread.context in one.text for one in above)
    is_repeat |= traits_of(thread).context_is_first_entry
    every = (
        *above,
        Section(
            "context", thread.context_heading or "Context", "" if is_repeat else thread.context
        ),
        *(one for one in typed if one.name),
        Section("next-steps", thread.next_steps_heading or "Next steps", thread.next_steps),
    )
    return [one for one in every if one.text]


def _once(citations: Iterable[Citation]) -> list[Citation]:
    """One for each place: an outdated one, if there is any."""
    return list({one.place: one for one in sorted(citations, key=lambda c: c.outdated)}.values())
