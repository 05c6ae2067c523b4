"""What a thread says, before any entry's effect on another is followed."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from gitthreads.formats.fields import question_words
from gitthreads.formats.traits import traits_of
from gitthreads.knowledge.handwritten.ids import TypedIds
from gitthreads.knowledge.handwritten.items import FILLER
from gitthreads.knowledge.handwritten.sorting import Handwritten, Point, date_of, subheading_of
from gitthreads.knowledge.statement import Statement
from gitthreads.model import Entry, Question, Thread, typed_by
from gitthreads.secrets import mask
from gitthreads.text import bare_words, first_line

# The attributes that name other statements.
LINKS = ("corrects", "settles", "answers", "done", "confirms", "reopens", "retires")
# The topics whose items mean the opposite without their heading.
_HEADED = ("constraint", "non-goal")


class Stated:
    """`entries` has a statement for each entry, and `typed` those of the text around them."""

    def __init__(self, thread: Thread, source: str) -> None:
        self._thread = thread
        self._new = partial(
            Statement, source, thread.id, thread.path, in_closed_thread=not thread.active
        )
        self.ids = TypedIds()
        self._typed_by = typed_by(thread)
        handwritten = Handwritten(thread)
        asking = entries_asking(thread)
        listed = {entry.number: question for question, entry in asking.items()}
        self.typed = [
            *(self._of_question(q, handwritten) for q in thread.questions if q not in asking),
            *(self._of_point(point, handwritten) for point in handwritten.points if point.text),
            *self._of_header(),
        ]
        self.entries = [self._of_entry(one, listed.get(one.number)) for one in thread.entries]

    def _of_entry(self, entry: Entry, question: Question | None) -> Statement:
        attributes = dict(entry.attributes)
        for name in LINKS if attributes else ():
            if name in attributes:
                targets = (self.ids.current(one, entry.anchors) for one in entry.targets(name))
                attributes[name] = " ".join(filter(None, targets))
        if entry.number == 1 and traits_of(self._thread).context_is_first_entry:
            attributes["context"] = True
        if question:
            attributes["question"] = question.id
        date = self._dated(entry.date, attributes)
        statement = self._new(
            entry.id,
            entry.kind,
            entry.content,
            entry.number,
            entry.type,
            date=date,
            author=entry.author,
            attributes=attributes,
        )
        if entry.type == "question" and not (question and question.open):
            # If it is not listed, someone has deleted its line.
            return statement._replace(state="answered" if question else "lapsed")
        return statement

    def _of_question(self, question: Question, handwritten: Handwritten) -> Statement:
        detail = handwritten.details.get(question.text)
        attributes = {"question": question.id}
        return self._new(
            question.id,
            "question",
            f"{question.text} — {detail}" if detail else question.text,
            heading="Open questions",
            date=self._dated(None, attributes),
            state="standing" if question.open else "answered",
            attributes=attributes,
        )

    def _of_point(self, point: Point, handwritten: Handwritten) -> Statement:
        item, thread = point.item, self._thread
        headings = item.headings or [""]
        layout = {"topic": item.kind, "box": item.box, "code": item.is_code}
        if point.kind in ("constraint", "next"):
            layout |= {"label": item.label, "subheading": subheading_of(item)}
        attributes: dict[str, Any] = {name: value for name, value in layout.items() if value}
        if session := handwritten.session_of(item):
            attributes |= {"in_entry": session.number, "in_entry_id": session.id}
        elif point.kind != FILLER:
            attributes["section"] = headings[0]
            if thread.context and headings[0] == (thread.context_heading or "Context"):
                attributes["context"] = True
        day = date_of(item) and min(date_of(item), thread.last_active_on or "9")
        markdown = "\n".join(item.lines).strip() if point.is_whole else ""
        heading = item.source if item.kind in _HEADED and not item.label else headings[-1]
        return self._new(
            self.ids.add(item.first_words if point.is_whole else point.text, heading),
            "note" if point.kind == FILLER else point.kind,
            point.text,
            heading=heading,
            date=self._dated(day or self._closed_on(point.kind), attributes),
            state=point.state,
            attributes=attributes,
            markdown="" if markdown == point.text else markdown,
        )

    def _of_header(self) -> Iterator[Statement]:
        thread = self._thread
        status = (thread.status_as_written or "").replace("**", "")
        resolution = thread.resolution
        is_recorded = any(
            e.type == "resolution" and e.content == resolution for e in thread.entries
        )
        for kind, text in (
            ("resolution", "" if is_recorded else resolution),
            ("status", "" if status.lower() in (thread.status, "closed") else status),
            ("title", thread.title),
        ):
            if text:
                attributes: dict[str, Any] = {}
                date = self._dated(self._closed_on(kind), attributes)
                yield self._new(
                    self.ids.add(text, kind),
                    kind,
                    mask(text),
                    heading=kind.capitalize(),
                    date=date,
                    attributes=attributes,
                )

    def _closed_on(self, kind: str) -> str | None:
        """An entry moves the thread's last activity, and must not move a typed date with it."""
        if kind != "resolution":
            return None
        return self._typed_by if self._thread.entries else self._thread.updated

    def _dated(self, day: str | None, attributes: dict[str, Any]) -> str | None:
        """Its own day, else the thread's first. Where only git knows that, note the last."""
        day = day or self._thread.created
        if not day and (last := self._typed_by or self._thread.updated):
            attributes["not_after"] = last
        return day


def targets_of(entry: Entry, statement: Statement, link: str) -> list[str]:
    """As `Entry.targets`, which cannot follow a link to an item typed by hand."""
    return statement.attributes[link].split() if link in LINKS else entry.targets(link)


def typed_anchors(thread: Thread, attributes: Mapping[str, object]) -> list[str]:
    """For a new entry: one for each item typed by hand that its links name."""
    names = [name for link in LINKS for name in str(attributes.get(link, "")).split()]
    if not any(name.startswith("t") for name in names):
        return []
    ids = Stated(thread.as_written or thread, "").ids
    return list(filter(None, map(ids.anchor, dict.fromkeys(names))))


def entries_asking(thread: Thread) -> dict[Question, Entry]:
    """The entry that asked each listed question, unless that was typed by hand."""
    waiting: dict[str, list[Entry]] = {}
    for entry in thread.entries if thread.questions else ():
        if entry.type == "question":
            waiting.setdefault(question_words(first_line(entry.content)), []).append(entry)
    found = {}
    for question in reversed(thread.questions) if waiting else ():
        if same := waiting.get(question_words(question.text)):
            found[question] = same.pop()
    # Wrapping moves the end of an entry's first line, which is what its bullet repeats.
    left = [entry for same in waiting.values() for entry in same]
    starts = {entry: bare_words(entry.content) for entry in left}
    for question in (one for one in thread.questions if starts and one not in found):
        words = bare_words(question.text)
        if match := next(
            (e for e, said in starts.items() if words and said.startswith(words)), None
        ):
            found[question] = match
            del starts[match]
    # Bullets that read alike go with their entries in order.
    alike: dict[str, list[Question]] = {}
    for question in (one for one in thread.questions if left and one in found):
        alike.setdefault(question_words(question.text), []).append(question)
    for questions in alike.values():
        entries = sorted((found[one] for one in questions), key=lambda entry: entry.number)
        found.update(zip(questions, entries, strict=True))
    return found
