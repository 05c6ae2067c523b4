"""Reading a markdown thread: silver, GSD, or whatever someone typed."""

from __future__ import annotations

from gitthreads import times
from gitthreads.formats.document import Document, Edit
from gitthreads.formats.encoding import decode
from gitthreads.formats.entry_lines import parse_entry
from gitthreads.formats.fields import read_tags, read_wait
from gitthreads.formats.front_matter import find_front_matter, read_yaml
from gitthreads.formats.labels import Labelled, known_status, labelled_values
from gitthreads.formats.lines import Lines
from gitthreads.formats.outline import Heading, Outline
from gitthreads.formats.prose import is_placeholder, read_prose
from gitthreads.formats.questions import holds_questions, read_questions, still_open
from gitthreads.formats.references import find_references
from gitthreads.model import Entry, Status, Thread, standing_resolutions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.formats.front_matter import YamlReader

CREATED = ("created", "opened", "started", "date", "created at", "opened at")
UPDATED = ("last updated", "updated", "updated at", "last update", "last modified")
_CONTEXT_STAND_INS = ("why", "purpose", "problem", "question", "what ", "background", "summary")
_NEXT_STEPS = ("next step", "next action", "next concrete", "remaining work", "follow-up", "todo")
_USUAL_SECTIONS = ("context", "goal", "session", "open question", "resolution", "status", "next")


class MarkdownDocument(Document):
    """The thread in a markdown file, and the lines on which each part of it stands."""

    def __init__(
        self, data: bytes, path: str, thread_id: str, reader: YamlReader | None = None
    ) -> None:
        self.source = decode(data, path)
        self.lines = Lines(self.source).lines
        self.front = find_front_matter(self.lines, path, reader or read_yaml)
        front_lines = range(self.front.start, self.front.end) if self.front else range(0)
        self.outline = Outline(self.lines, front_lines, path)
        self.title_heading = self._find_title()
        self.sections = self._find_sections()
        self.header_end = self.sections[0].at if self.sections else len(self.lines)
        self.labels, self._preamble = self._read_header()
        self.status_place = self.labels.get("status") or self._status_under_heading()
        self.question_sections = self._find_question_sections()
        self.questions = [
            question
            for section in self.question_sections
            for question in read_questions(self.outline, section)
        ]
        entries = self._read_entries()
        self.open_questions = still_open(self.questions, entries)
        self.thread = self._thread(path, thread_id, entries)

    def question_id(self, number: int) -> str:
        return self.open_questions[number - 1].id

    def apply(self, edit: Edit) -> bytes:
        from gitthreads.formats.markdown_edit import MarkdownEditor

        return MarkdownEditor(self).apply(edit)

    def section(self, *names: str) -> Heading | None:
        """The last section with one of these names."""
        return next((found for found in reversed(self.sections) if found.name in names), None)

    def text_of(self, section: Heading) -> str:
        return read_prose(self.outline.prose(section.at + 1, section.end))

    def _thread(self, path: str, thread_id: str, entries: list[Entry]) -> Thread:
        front = self.front
        wait = read_wait(front.values, front.predicate_problem) if front else None
        written = self._declared("status") or self._unknown_status()
        status = known_status(written) or Status.OPEN
        if written is None and wait and wait.closed_at:
            status = Status.RESOLVED
        opened = self._dated(CREATED)
        activity = times.latest(self._dated(UPDATED), *(entry.timestamp for entry in entries))
        texts = self._section_texts()
        context = self._take_context(texts)
        resolution = self._take_resolution(texts, entries) if status == Status.RESOLVED else None
        next_steps = self._take(texts, _NEXT_STEPS)
        return Thread(
            id=thread_id,
            title=self._title() or (wait and wait.what) or thread_id.rpartition("/")[2],
            format="silver",
            status=status,
            tags=self._tags(),
            created=times.find_date(opened),
            updated=times.find_date(activity),
            last_activity=_timestamp_in(activity or opened),
            entry_count=len(entries),
            path=path,
            wait=wait,
            resolution=resolution,
            references=find_references(self.source.text, thread_id),
            opened=_timestamp_in(opened),
            context=context,
            entries=tuple(entries),
            open_questions=tuple(question.text for question in self.open_questions),
            status_as_written=written,
            next_steps=next_steps,
            sections=tuple((section.text if section else "", text) for section, text in texts),
        )

    def _find_title(self) -> Heading | None:
        headings = self.outline.headings
        title = next((heading for heading in headings if heading.level == 1), None)
        if title and (title is headings[0] or title.name.startswith("thread")):
            return title
        return (
            headings[0] if headings and not headings[0].name.startswith(_USUAL_SECTIONS) else None
        )

    def _find_sections(self) -> list[Heading]:
        sections: list[Heading] = []
        for heading in self.outline.headings:
            nested = sections and heading.level > max(2, sections[-1].level)
            if heading is self.title_heading or nested:
                continue
            if sections:
                sections[-1].end = min(sections[-1].end, heading.at)
            sections.append(heading)
        return sections

    def _find_question_sections(self) -> list[Heading]:
        found: list[Heading] = []
        for heading in self.outline.headings:
            inside_last = found and heading.at < found[-1].end
            if heading is not self.title_heading and holds_questions(heading) and not inside_last:
                found.append(heading)
        return found

    def _read_header(self) -> tuple[dict[str, Labelled], list[str]]:
        """The labelled values above the first section, and the other lines there."""
        outline = self.outline
        end = min(self.header_end, next(iter(outline.entries), self.header_end))
        metadata = self.section("metadata", "meta", "status")
        title_at = self.title_heading.at if self.title_heading else -1
        labels: dict[str, Labelled] = {}
        others = []
        for at in [*range(end), *(range(metadata.at + 1, metadata.end) if metadata else ())]:
            line = self.lines[at]
            if at == title_at or at in outline.skipped:
                continue
            values = labelled_values(at, line) if line and at not in outline.fenced else []
            for label, value in values:
                labels.setdefault(label, value)
            is_read = values and all(label in _READ_LABELS for label, _ in values)
            if at < end and not is_read:
                others.append(line)
        return labels, others

    def _status_under_heading(self) -> Labelled | None:
        for section in self.sections:
            if not section.name.startswith("status"):
                continue
            for label, value in labelled_values(section.at, self.lines[section.at]):
                if label == "status" and value.value:
                    return value
            if section.name == "status":
                at = next((n for n in range(section.at + 1, section.end) if self.lines[n]), None)
                if at is not None and at not in self.outline.entries:
                    line = self.lines[at]
                    start = len(line) - len(line.removeprefix("- ").removeprefix("* ").lstrip("> "))
                    if known_status(line[start:]):
                        return Labelled(at, line, start, len(line))
        return None

    def _unknown_status(self) -> str | None:
        section = self.section("status")
        return self.text_of(section).partition("\n")[0] or None if section else None

    def _declared(self, *labels: str) -> str | None:
        """The first of these values, from the front matter or else from the header."""
        if self.front and (value := self.front.text_of(*front_keys(labels))):
            return value
        for label in labels:
            place = self.status_place if label == "status" else self.labels.get(label)
            if place and place.value:
                return place.value
        return None

    def _dated(self, labels: tuple[str, ...]) -> str | None:
        values = (self._declared(label) for label in labels)
        return next((value for value in values if times.find_date(value)), None)

    def _title(self) -> str:
        if self.front and (title := self.front.text_of("title")):
            return title.strip()
        text = self.title_heading.text if self.title_heading else ""
        return text[7:].strip() if text[:7].lower() == "thread:" else text

    def _tags(self) -> tuple[str, ...]:
        tags = read_tags(self.front.values.get("tags")) if self.front else []
        if (typed := self.labels.get("tags")) and not is_placeholder(typed.value):
            tags += [tag.strip("`") for tag in read_tags(typed.value.strip("[]"))]
        return tuple(dict.fromkeys(tags))

    def _read_entries(self) -> list[Entry]:
        spans = self.outline.entries
        notes = self._session_notes()
        entries: list[Entry] = []
        for at in sorted([*spans, *notes]):
            number = len(entries) + 1
            if at in spans:
                entries.append(parse_entry(self.lines[at : spans[at]], number))
            else:
                day, text = notes[at]
                entries.append(
                    Entry(
                        timestamp=day,
                        author="unknown",
                        type="note",
                        content=text,
                        number=number,
                        prose=True,
                    )
                )
        return entries

    def _session_notes(self) -> dict[int, tuple[str | None, str]]:
        """Each run of free text under a Session heading, by its first line, with its date."""
        headings = {heading.at: heading for heading in self.outline.headings}
        notes = {}
        for section in filter(holds_sessions, self.sections):
            day = times.find_date(section.text)
            at = start = section.at + 1
            while at <= section.end:
                heading = headings.get(at) if at < section.end else None
                new_day = times.find_date(heading.text) if heading else None
                opens_session = heading and (new_day or heading.name.startswith("session"))
                if at == section.end or at in self.outline.entries or opens_session:
                    if at > start and (text := read_prose(self.lines[start:at])):
                        notes[start] = (day, text)
                    day = new_day if opens_session else day
                    at = start = self.outline.entries.get(at, at + 1)
                else:
                    at += 1
        return notes

    def _section_texts(self) -> list[tuple[Heading | None, str]]:
        """The prose that is not read as entries or questions; the preamble has no heading."""
        texts: list[tuple[Heading | None, str]] = [(None, read_prose(self._preamble))]
        for section in self.sections:
            if not holds_sessions(section) and not self._holds_only_questions(section):
                texts.append((section, self.text_of(section)))
        return [(section, text) for section, text in texts if text]

    def _holds_only_questions(self, section: Heading) -> bool:
        if not holds_questions(section):
            return False
        asked = {at for question in self.questions for at in range(question.at, question.end)}
        others = (self.lines[at] for at in range(section.at + 1, section.end) if at not in asked)
        return all(map(is_placeholder, others))

    def _take_context(self, texts: list[tuple[Heading | None, str]]) -> str:
        context = self._take(texts, ("context",)) or self._take(texts, ("goal",))
        if context or self.section("context"):
            return context
        declared = self._declared("context", "purpose", "goal")
        return declared or self._take(texts, _CONTEXT_STAND_INS)

    def _take_resolution(
        self, texts: list[tuple[Heading | None, str]], entries: list[Entry]
    ) -> str | None:
        standing = standing_resolutions(entries)
        if not standing:
            typed = self._take(texts, ("resolution",))
            return typed or self._declared("resolution", "closed reason")
        recorded = standing[-1].content
        texts[:] = [
            (section, text)
            for section, text in texts
            if not (section and section.name == "resolution" and text == recorded)
        ]
        return recorded

    @staticmethod
    def _take(texts: list[tuple[Heading | None, str]], names: tuple[str, ...]) -> str:
        """Remove and return the first section whose name begins with one of these."""
        for index, (section, text) in enumerate(texts):
            if section and section.name.startswith(names):
                del texts[index]
                return text
        return ""


_READ_LABELS = {"status", "tags", *CREATED, *UPDATED}


def holds_sessions(section: Heading) -> bool:
    name = section.name
    dated = name.startswith("session ") and times.find_date(name) is not None
    return dated or name in ("sessions", "session log", "session notes")


def front_keys(labels: tuple[str, ...]) -> list[str]:
    """How labels are spelled as front-matter keys."""
    return [label.replace(" ", gap) for label in labels for gap in "_- "]


def _timestamp_in(written: str | None) -> str | None:
    return written if written and times.parse_timestamp(written) else times.find_date(written)
