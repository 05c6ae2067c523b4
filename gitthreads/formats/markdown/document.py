"""A markdown thread: silver, GSD, or whatever someone typed."""

from collections.abc import Callable, Mapping, Sequence

from gitthreads import times
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Batch
from gitthreads.formats.fields import read_tags, read_wait, with_ids
from gitthreads.formats.lines import Lines
from gitthreads.formats.markdown.editor import (
    MarkdownEditor,
    with_title_in_front_matter,
    with_title_in_place,
    without_tags,
)
from gitthreads.formats.markdown.entry_lines import render_entry
from gitthreads.formats.markdown.front_matter import YamlReader
from gitthreads.formats.markdown.header import known_status
from gitthreads.formats.markdown.id_comments import add_comment, read_uids
from gitthreads.formats.markdown.layout import CREATED, UPDATED, Layout, holds_sessions
from gitthreads.formats.markdown.outline import Heading
from gitthreads.formats.markdown.prose import is_placeholder, read_prose
from gitthreads.formats.markdown.questions import holds_questions
from gitthreads.formats.references import find_references
from gitthreads.model import Entry, Status, Summary, Thread, standing_resolutions

_CONTEXT_ALTERNATIVES = ("why", "purpose", "problem", "question", "what ", "background", "summary")
# What `context:` holds in GSD's paused work, where it only says what kind of work that is.
_GSD_CONTEXTS = ("phase", "spike", "sketch", "deliberation", "research", "default")
_NEXT_STEPS = ("next step", "next action", "next concrete", "remaining work", "follow-up", "todo")


class MarkdownDocument(Layout, Document):
    def __init__(
        self, data: bytes, path: str, thread_id: str, reader: YamlReader | None = None
    ) -> None:
        super().__init__(data, path, reader)
        self._reader = reader
        self.values = self.front.values if self.front else {}
        self.summary = self._summarise(path, thread_id)

    @property
    def uids(self) -> tuple[str, ...]:
        return read_uids(self)

    def question_id(self, number: int) -> str:
        return self.open_questions[number - 1].id

    def apply_batch(self, batch: Batch) -> bytes:
        document = self._retitled(batch.edit.title) if batch.edit.title else self
        if batch.edit.untags:
            document = self._parsed(without_tags(document, batch.edit.untags))
        if batch.reopens:
            document = self._parsed(MarkdownEditor(document).without_resolution())
        return MarkdownEditor(document).apply(batch)

    def entry_line(self, entry: Entry) -> int | None:
        if entry.prose:
            return None
        written = [other for other in self.entries if not other.prose]
        return sorted(self.outline.entries)[written.index(entry)] + 1

    def predicate_line(self) -> int | None:
        rows = range(self.front.start, self.front.end) if self.front else ()
        keys = {self.lines[at].partition(":")[0].strip(" \"'").lower(): at + 1 for at in rows}
        return keys.get("predicate")

    def without_entries(self, indexes: Sequence[int]) -> bytes:
        lines, spans = Lines(self.source), sorted(self.outline.entries.items())
        for index in indexes:
            lines.replace(*spans[index], [])
        return lines.encode()

    def rewritten(self, change: Callable[[str], str], entries: Mapping[int, Entry]) -> bytes:
        lines = Lines(self.source)
        # A quoted value may spell its text with escapes, so those are changed as values first.
        for name, value in self.values.items():
            if self.front and isinstance(value, str) and change(value) != value:
                self.front.set(lines, name, change(value))
        document = self if lines.text() == self.source.text else self._parsed(lines.encode())
        lines, at = Lines(document.source), 0
        written = [entry for entry in document.entries if not entry.prose]
        spans = [*sorted(document.outline.entries.items()), (len(document.lines), 0)]
        for (start, end), entry in zip(spans, [*written, None], strict=True):
            text = "\n".join(document.lines[at:start])
            if change(text) != text:
                lines.replace(at, start, change(text).split("\n"))
            if entry and entry.number in entries:
                lines.replace(start, end, render_entry(entries[entry.number]))
            at = end
        return lines.encode()

    def with_fingerprint(self, fingerprint: str) -> bytes:
        return self.source.data if self.uids else add_comment(self, fingerprint)

    def heading_texts(self) -> list[str]:
        return [
            heading.text
            for heading in self.outline.headings
            if not (heading is self.title_heading and heading.text.endswith(self.summary.title))
        ]

    def overruled_status(self) -> tuple[int, Status] | None:
        place = self.status_place
        typed = known_status(place.value) if place else None
        if place and typed and (typed == Status.RESOLVED) == self.summary.active:
            return place.at + 1, typed
        return None

    def _retitled(self, title: str) -> "MarkdownDocument":
        result = self._parsed(with_title_in_place(self, self.summary.title, title))
        if result.summary.title == title and len(result.sections) == len(self.sections):
            return result
        # There is no heading, or one cannot hold this text.
        return self._parsed(with_title_in_front_matter(self, title))

    def _parsed(self, data: bytes) -> "MarkdownDocument":
        return MarkdownDocument(data, self.summary.path, self.summary.id, self._reader)

    def _build_thread(self) -> Thread:
        typed = _ProseSections(self, self.summary.resolution)
        return Thread(
            **vars(self.summary),
            context=typed.context,
            entries=self.entries,
            open_questions=tuple(question.text for question in self.open_questions),
            questions=with_ids((found.text, not found.struck) for found in self.questions),
            status_as_written=self.declared("status") or self._unknown_status(),
            next_steps=typed.next_steps,
            sections=typed.others,
            context_heading=typed.context_heading,
            next_steps_heading=typed.next_steps_heading,
            uids=self.uids,
        )

    def _summarise(self, path: str, thread_id: str) -> Summary:
        front, entries = self.front, self.entries
        wait = read_wait(front.values, front.predicate_problem) if front else None
        status = known_status(self.declared("status")) or Status.OPEN
        if not self.declared("status") and wait and wait.closed_at:
            status = Status.RESOLVED
        opened = self._first_date(CREATED)
        dates = [entry.timestamp for entry in entries] or self._typed_dates(opened)
        activity = times.latest(self._first_date(UPDATED), *dates)
        return Summary(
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
            resolution=self._resolution() if status == Status.RESOLVED else None,
            references=find_references(self.source.text, thread_id),
            opened=_timestamp_in(opened),
            typed_lines=len(self.lines) - self.lines.count("") if len(entries) < 2 else 0,
        )

    def _resolution(self) -> str | None:
        if standing := standing_resolutions(self.entries):
            return standing[-1].content
        sections = (found for found in self.sections if found.name.startswith("resolution"))
        typed = next(filter(None, map(self.text_of, sections)), None)
        return typed or self.declared("resolution", "closed reason")

    def _unknown_status(self) -> str | None:
        section = self.section("status")
        return self.text_of(section).partition("\n")[0] or None if section else None

    def _first_date(self, labels: tuple[str, ...]) -> str | None:
        for label in labels:
            if times.find_date(value := self.declared(label)):
                return value
        return None

    def _typed_dates(self, opened: str | None) -> list[str | None]:
        """When a thread with no entries was added to, or closed."""
        days = [times.update_day(heading.text) for heading in self.outline.headings]
        days.append(times.find_date(self._first_date(("resolved", "closed"))))
        return [day for day in days if day and day > (times.find_date(opened) or "")]

    def _title(self) -> str:
        if self.front and (title := self.front.text_of("title")):
            return title.strip()
        text = self.title_heading.text if self.title_heading else ""
        if not text and self.front:  # a GSD debug session is named by what set it off
            return " ".join((self.front.text_of("trigger") or "").split())
        return text[7:].strip() if text[:7].lower() == "thread:" else text

    def _tags(self) -> tuple[str, ...]:
        tags = read_tags(self.front.values.get("tags")) if self.front else []
        if (typed := self.labels.get("tags")) and not is_placeholder(typed.value):
            tags += [tag.strip("`") for tag in read_tags(typed.value.strip("[]"))]
        return tuple(dict.fromkeys(tags))


def _timestamp_in(written: str | None) -> str | None:
    return written if written and times.parse_timestamp(written) else times.find_date(written)


class _ProseSections:
    """Picks the context and the next steps out of a file's prose.

    `others` holds (heading, text) for the rest. Text above the first heading has an empty one.
    """

    def __init__(self, layout: Layout, resolution: str | None) -> None:
        self._layout = layout
        self._question_lines = {
            at for found in layout.questions for at in range(found.at, found.end)
        }
        texts = [
            (section, layout.text_of(section))
            for section in layout.sections
            if not holds_sessions(section)
            and not (holds_questions(section) and self._has_only_questions(section))
        ]
        self._texts = [
            (section, text)
            for section, text in texts
            if text and not (section.name.startswith("resolution") and text == resolution)
        ]
        self.context_heading, self.context = self._take_context()
        self.next_steps_heading, self.next_steps = self._take(*_NEXT_STEPS)
        preamble = read_prose(layout.preamble)
        self.others = (
            *([("", preamble)] if preamble else []),
            *((section.text, text) for section, text in self._texts),
        )

    def _has_only_questions(self, section: Heading) -> bool:
        lines = self._layout.lines
        others = (
            lines[at] for at in range(section.at + 1, section.end) if at not in self._question_lines
        )
        return all(map(is_placeholder, others))

    def _take_context(self) -> tuple[str, str]:
        for name in ("context", "goal"):
            if (found := self._take(name))[1]:
                return found
        if self._layout.section("context"):
            return "", ""
        for label in ("context", "purpose", "goal"):
            if (declared := self._layout.declared(label)) and declared not in _GSD_CONTEXTS:
                return label.capitalize(), declared
        return self._take(*_CONTEXT_ALTERNATIVES)

    def _take(self, *names: str) -> tuple[str, str]:
        """Remove the first section whose name begins with one of these: its heading and text."""
        for index, (section, text) in enumerate(self._texts):
            if section.name.startswith(names):
                del self._texts[index]
                return section.text, text
        return "", ""
