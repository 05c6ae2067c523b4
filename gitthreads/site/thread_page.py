"""One thread, as its own page and the other pages need it."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from gitthreads import times
from gitthreads.briefing.brief import Brief, Point
from gitthreads.briefing.digest import real_entries
from gitthreads.citations.citation import Citation
from gitthreads.citations.statements import BINDING_KINDS
from gitthreads.formats.traits import traits_of
from gitthreads.model import Entry, Thread
from gitthreads.secrets import mask
from gitthreads.site.links import entry_anchors

# attribute: (as the entry that has it says it, as its target says it)
_RELATIONS = {
    "corrects": ("Corrects", "Corrected by"),
    "settles": ("Replaces", "Replaced by"),
    "answers": ("Answers", "Answered by"),
    "done": ("Finishes", "Done in"),
    "confirms": ("Confirms", "Confirmed by"),
    "reopens": ("Reopens", "Reopened by"),
    "acks": ("Acknowledges", "Acknowledged by"),
}
_QUIET_DAYS = 14


@dataclass
class Event:
    """An entry on the timeline. Each relation is (words, anchor, the other text)."""

    entry: Entry
    kind: str
    anchor: str
    state: str
    is_bookkeeping: bool
    citations: list[Citation]
    relations: list[tuple[str, str, str]] = field(default_factory=list)

    @property
    def time(self) -> str:
        written = self.entry.timestamp or ""
        moment = times.parse_timestamp(written) if ":" in written else None
        return moment.strftime("%H:%M %Z").strip() if moment else ""


@dataclass
class StandingDecision:
    """A constraint, decision or dead end that still stands, recorded or typed by hand."""

    thread: Thread
    kind: str
    text: str
    address: str
    date: str | None
    author: str
    citations: list[Citation]
    is_disputed: bool = False
    instant: float = 0

    @property
    def outdated(self) -> list[Citation]:
        return [citation for citation in self.citations if citation.outdated]


class ThreadPage:
    def __init__(self, thread: Thread, address: str, citations: list[Citation]) -> None:
        self.thread = thread
        self.address = address
        self.brief = Brief(thread)
        is_repeat = any(thread.context in text for name, text in thread.sections if not name)
        is_repeat |= traits_of(thread).context_is_first_entry
        self.context = "" if is_repeat else thread.context
        self.anchors = entry_anchors(thread)
        self._cited: dict[int | None, list[Citation]] = defaultdict(list)
        for citation in citations:
            self._cited[citation.entry].append(citation)
        self.citations = sorted(_once(citations), key=lambda one: (not one.outdated, one.place))
        self.question_relations: dict[str, list[tuple[str, str, str]]] = defaultdict(list)
        self.timeline = self._timeline()
        self.decisions = self._decisions()

    @property
    def quiet_days(self) -> int:
        day = self.thread.last_active_on
        return times.days_since(day) if day else 0

    @property
    def is_quiet(self) -> bool:
        """A thread that waits is meant to be."""
        return self.thread.active and not self.thread.wait and self.quiet_days >= _QUIET_DAYS

    def link(self, point: Point) -> str:
        """The anchor of a point. Text typed by hand may have none."""
        if point.entry:
            return self.anchors[point.entry.number]
        if point.name:
            return point.name
        start = point.text[:30]
        found = (at for at, (_, text) in enumerate(self.thread.sections) if start in text)
        at = next(found, None)
        if at is None:
            return "next-steps" if start in self.thread.next_steps else ""
        return f"section-{at}"

    def _timeline(self) -> list[Event]:
        thread, standing = self.thread, self.brief.standing
        disputed = standing.disputed
        real = {entry.number for entry in real_entries(thread)}
        events = []
        for entry in thread.entries:
            states = {
                "corrected": standing.is_corrected(entry),
                "disputed": entry.number in disputed,
                "done": standing.done_by(entry),
            }
            state = next((name for name, holds in states.items() if holds), "")
            anchor, cited = self.anchors[entry.number], self._cited.get(entry.number, [])
            kind = standing.kind_of(entry)
            events.append(Event(entry, kind, anchor, state, entry.number not in real, cited))
        self._relate(events)
        return events

    def _relate(self, events: list[Event]) -> None:
        by_id = {event.entry.id: event for event in events}
        questions = {name: one for one in self.thread.questions for name in (one.id, one.text)}
        for event in events:
            entry = event.entry
            for attribute in (name for name in _RELATIONS if name in entry.attributes):
                does, undergoes = _RELATIONS[attribute]
                back = (f"{undergoes} entry {entry.number}", event.anchor, entry.content)
                targets = [by_id[name] for name in entry.targets(attribute) if name in by_id]
                for target in targets:
                    words = f"{does} entry {target.entry.number}"
                    event.relations.append((words, target.anchor, target.entry.content))
                    target.relations.append(back)
                written = str(entry.attributes[attribute])
                if not targets and (question := questions.get(written)):
                    event.relations.append((does, question.id, question.text))
                    self.question_relations[question.id].append(back)
                elif not targets:
                    event.relations.append((does, "", written))

    def _decisions(self) -> list[StandingDecision]:
        thread, brief = self.thread, self.brief
        found = [
            StandingDecision(
                thread,
                event.kind,
                event.entry.content,
                f"{self.address}#{event.anchor}",
                event.entry.date or thread.last_active_on,
                event.entry.author,
                event.citations,
                event.state == "disputed",
                times.instant(event.entry.timestamp or thread.last_activity),
            )
            for event in reversed(self.timeline)
            if event.kind in BINDING_KINDS and event.state != "corrected"
        ]
        lists = (brief.constraints, brief.decisions, brief.dead_ends)
        day, in_prose = thread.last_active_on, self._cited.get(None, [])
        for kind, points in zip(BINDING_KINDS, lists, strict=True):
            for point in (point for point in points if point.entry is None):
                cited = _once(c for c in in_prose if c.cited_as.partition(":")[0] in point.text)
                address = f"{self.address}#{self.link(point)}"
                typed = StandingDecision(thread, kind, point.text, address, day, "", cited)
                found.append(replace(typed, instant=times.instant(day)))
        return found


def with_prose_masked(thread: Thread) -> Thread:
    """Prose is later cut into points, and part of a secret would not be recognised.

    Entries are masked as they are shown, since their ids depend on their text.
    """
    return replace(
        thread,
        context=mask(thread.context),
        next_steps=mask(thread.next_steps),
        sections=tuple((name, mask(text)) for name, text in thread.sections),
    )


def _once(citations: Iterable[Citation]) -> list[Citation]:
    """One for each place: an outdated one, if there is any."""
    return list({one.place: one for one in sorted(citations, key=lambda c: c.outdated)}.values())
