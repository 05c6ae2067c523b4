"""Where each part of a markdown thread is: front matter, title, header, sections, entries."""

from functools import cache, cached_property

from gitthreads import times
from gitthreads.formats.encoding import decode
from gitthreads.formats.lines import Lines
from gitthreads.formats.links import linked
from gitthreads.formats.markdown.entry_lines import parse_entry
from gitthreads.formats.markdown.front_matter import YamlReader, find_front_matter
from gitthreads.formats.markdown.header import (
    CREATED as CREATED,
    UPDATED as UPDATED,
    LabelledValue,
    known_status,
    labelled_values,
    read_header,
)
from gitthreads.formats.markdown.outline import USUAL_SECTIONS, Heading, Outline
from gitthreads.formats.markdown.prose import read_prose
from gitthreads.formats.markdown.questions import (
    ListedQuestion,
    holds_questions,
    read_questions,
    still_open,
)
from gitthreads.formats.yaml_block import read_yaml
from gitthreads.model import Entry

# GSD's debug and pause files begin with these, and have no title.
_GSD_SECTIONS = ("current focus", "symptoms", "blocking constraints", "critical anti-patterns")


class Layout:
    """The parts of a markdown file, with their line indexes."""

    def __init__(self, data: bytes, path: str, reader: YamlReader | None) -> None:
        self.source = decode(data, path)
        self.lines = Lines(self.source).lines
        self.front = find_front_matter(self.lines, path, reader or read_yaml)
        front_lines = range(self.front.start, self.front.end) if self.front else range(0)
        self.outline = Outline(self.lines, front_lines, path)
        self.title_heading = self._find_title()
        self.sections = self._find_sections()
        self.header_end = self.sections[0].at if self.sections else len(self.lines)
        self.labels, self.preamble = self._read_header()
        self.status_place = self.labels.get("status") or self._status_under_heading()
        self.entries = read_entries(self.outline, self.sections)

    @cached_property
    def question_sections(self) -> list[Heading]:
        found: list[Heading] = []
        for heading in self.outline.headings:
            inside_last = found and heading.at < found[-1].end
            if heading is not self.title_heading and holds_questions(heading) and not inside_last:
                found.append(heading)
        return found

    @cached_property
    def questions(self) -> list[ListedQuestion]:
        sections = self.question_sections
        return [found for section in sections for found in read_questions(self.outline, section)]

    @cached_property
    def open_questions(self) -> list[ListedQuestion]:
        return still_open(self.questions, self.entries)

    def restored(self) -> bytes | None:
        """The file with its front matter as a block again, if a formatter has flattened it."""
        if not (self.front and self.front.restored):
            return None
        lines = Lines(self.source)
        lines.replace(self.front.start, self.front.end, self.front.restored)
        return lines.encode()

    def section(self, *names: str) -> Heading | None:
        """The last section with one of these names."""
        for found in reversed(self.sections):
            if found.name in names:
                return found
        return None

    def text_of(self, section: Heading) -> str:
        return read_prose(self.outline.prose(section.at + 1, section.end))

    def _find_title(self) -> Heading | None:
        headings = self.outline.headings
        if headings and headings[0].name.partition(" — ")[0] in _GSD_SECTIONS:
            return next((one for one in headings if one.name.startswith("thread:")), None)
        title = next((heading for heading in headings if heading.level == 1), None)
        if title and (title is headings[0] or title.name.startswith("thread")):
            return title
        return headings[0] if headings and not headings[0].name.startswith(USUAL_SECTIONS) else None

    def _find_sections(self) -> list[Heading]:
        sections: list[Heading] = []
        for heading in self.outline.headings:
            nested = sections and heading.level > 2 and heading.level > sections[-1].level
            if heading is self.title_heading or nested:
                continue
            if sections:
                sections[-1].end = min(sections[-1].end, heading.at)
            sections.append(heading)
        return sections

    def _read_header(self) -> tuple[dict[str, LabelledValue], list[str]]:
        """The labelled values above the first section, and the other lines there."""
        outline = self.outline
        end = min(self.header_end, next(iter(outline.entries), self.header_end))
        metadata = self.section("metadata", "meta", "status")
        title_at = self.title_heading.at if self.title_heading else -1
        rows = [
            at
            for at in [*range(end), *(range(metadata.at + 1, metadata.end) if metadata else ())]
            if at != title_at and at not in outline.skipped and at not in outline.underlines
        ]
        labels, others = read_header(outline, rows)
        return labels, [self.lines[at] for at in others if at < end]

    def _status_under_heading(self) -> LabelledValue | None:
        for section in self.sections:
            if not section.name.startswith("status"):
                continue
            for label, value in labelled_values(section.at, self.lines[section.at]):
                if label == "status" and value.value:
                    return value
            if section.name == "status" and (place := self._first_line_as_status(section)):
                return place
        return None

    def _first_line_as_status(self, section: Heading) -> LabelledValue | None:
        body = range(section.at + 1, section.end)
        at = next((n for n in body if self.lines[n].strip("-= \t")), None)
        # A subheading such as "### Done" heads a list, and is not the status of the whole.
        subheadings = {heading.at for heading in self.outline.inside(section)}
        if at is None or at in self.outline.entries or at in subheadings:
            return None
        line = self.lines[at]
        value = line.removeprefix("- ").removeprefix("* ").lstrip("> ")
        # "- Done: the parser" reports on one part of the work.
        if value.replace("*", "").partition(" ")[0].endswith(":") or not known_status(value):
            return None
        return LabelledValue(at, line, len(line) - len(value), len(line))

    def declared(self, *labels: str) -> str | None:
        """The first of these values, from the front matter or else from the header."""
        if self.front and (value := self.front.text_of(*front_keys(labels))):
            return value
        for label in labels:
            place = self.status_place if label == "status" else self.labels.get(label)
            is_prose = label in ("context", "purpose", "goal", "resolution")
            if place and (value := (place.value + place.wrapped * is_prose).strip()):
                return value
        return None


@cache
def front_keys(labels: tuple[str, ...]) -> tuple[str, ...]:
    """How labels are spelled as front-matter keys."""
    return tuple(dict.fromkeys(label.replace(" ", gap) for label in labels for gap in "_- "))


def holds_sessions(section: Heading) -> bool:
    name = section.name
    dated = name.startswith("session ") and times.find_date(name) is not None
    return dated or name in ("sessions", "session log", "session notes")


def read_entries(outline: Outline, sections: list[Heading]) -> tuple[Entry, ...]:
    spans = outline.entries
    notes = {
        at: note
        for section in filter(holds_sessions, sections)
        for at, note in _typed_notes(outline, section).items()
    }
    return linked(
        parse_entry(outline.lines[at : spans[at]], number)
        if at in spans
        else _note(*notes[at], number)
        for number, at in enumerate(sorted([*spans, *notes]), 1)
    )


def _typed_notes(outline: Outline, section: Heading) -> dict[int, tuple[str | None, str]]:
    """Each run of free text, by its first line, with the date of its heading."""
    lines, spans = outline.lines, outline.entries
    dates = {
        heading.at: day
        for heading in outline.inside(section)
        if (day := times.find_date(heading.text)) or heading.name.startswith("session")
    }
    notes = {}
    day = times.find_date(section.text)
    at = start = section.at + 1
    while at <= section.end:
        if at == section.end or at in spans or at in dates:
            if any(lines[start:at]) and (text := read_prose(outline.prose(start, at))):
                notes[start] = (day, text)
            day = dates.get(at, day)
            at = start = spans.get(at, at + 1)
        else:
            at += 1
    return notes


def _note(day: str | None, text: str, number: int) -> Entry:
    return Entry(
        timestamp=day,
        author="unknown",
        type="note",
        content=text,
        attributes={},
        number=number,
        prose=True,
    )
