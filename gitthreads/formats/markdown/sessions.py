"""The entries of a markdown thread: entry lines, and free text under Session headings."""

from __future__ import annotations

from gitthreads import times
from gitthreads.formats.links import linked
from gitthreads.formats.markdown.entry_lines import parse_entry
from gitthreads.formats.markdown.outline import Heading, Outline
from gitthreads.formats.markdown.prose import read_prose
from gitthreads.model import Entry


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
