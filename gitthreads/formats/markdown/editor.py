"""Writing markdown threads: a new file, and splices into one that exists."""

from bisect import bisect_left
from collections.abc import Collection
from itertools import groupby

from gitthreads import times
from gitthreads.formats.document import Draft
from gitthreads.formats.edit import Batch, Edit
from gitthreads.formats.fields import read_tags, wait_values, with_ids
from gitthreads.formats.lines import Lines
from gitthreads.formats.markdown.entry_lines import render_entry, starts_entry
from gitthreads.formats.markdown.formatters import unformatted
from gitthreads.formats.markdown.front_matter import scalar, tag_lines
from gitthreads.formats.markdown.header import LabelledValue, with_date, with_status
from gitthreads.formats.markdown.id_comments import uid_comment
from gitthreads.formats.markdown.layout import UPDATED, Layout, front_keys, holds_sessions
from gitthreads.formats.markdown.outline import Heading
from gitthreads.formats.markdown.prose import write_prose
from gitthreads.formats.markdown.questions import is_question_heading, question_line
from gitthreads.model import Entry, Status, short_hash, standing_resolutions
from gitthreads.text import first_line, joined_lines


def new_markdown(draft: Draft, thread_id: str) -> bytes:
    front = [f"{name}: {scalar(value)}" for name, value in wait_values(draft.wait).items()]
    heading = draft.title
    if any(char < " " for char in heading):  # a heading is one line of text
        front.append(f"title: {scalar(heading)}")
        heading = joined_lines(heading)
    if draft.tags:
        front += tag_lines(draft.tags)
    day = draft.timestamp[:10]
    created = f"Created: {day}{uid_comment(draft.uid(thread_id))}"
    lines = [
        *(["---", *front, "---", ""] if front else []),
        *(f"# Thread: {heading}", ""),
        *("Status: open", created, f"Last updated: {day}", ""),
        *("## Context", ""),
        *([*write_prose(draft.context), ""] if draft.context else []),
        *("## Sessions", "", "## Open Questions", "", "## Resolution", ""),
    ]
    return "\n".join(lines).encode()


class MarkdownEditor:
    """Collects the splices of one pass. Each public method needs a new editor."""

    def __init__(self, layout: Layout) -> None:
        if restored := layout.restored():
            layout = Layout(restored, "", None)
        self._layout = layout
        self._outline = layout.outline
        self._lines = Lines(layout.source)
        self._value_changes: list[tuple[LabelledValue, str]] = []
        self._new_sections: list[str] = []

    def apply(self, batch: Batch) -> bytes:
        self._set_front_matter(batch.edit)
        if batch.edit.status:
            self._set_status(batch.edit.status)
        old = self._layout.entries
        starts = dict(
            zip((e.number for e in old if not e.prose), sorted(self._outline.entries), strict=True)
        )
        for following, run in batch.runs():
            if following:
                self._insert_before(starts[following.number], run)
            else:
                self._set_date(run[-1].timestamp or "")
                self._add_entries(run)
        self._ask_and_answer([entry for entry in batch.entries if not entry.number])
        if batch.resolution and (batch.reopens or not batch.resolution.number):
            self._fill_resolution(batch.resolution.content)
        return self._finished()

    def without_resolution(self) -> bytes:
        self._clear_resolution()
        return self._finished()

    def _finished(self) -> bytes:
        self._splice_values()
        if self._new_sections:
            lines = self._layout.lines
            ends_blank = not lines or not lines[-1].strip()
            self._lines.insert(len(lines), self._new_sections[1 if ends_blank else 0 :])
        return self._lines.encode()

    def resolved(self) -> bytes:
        """The file with that status, and no new entry."""
        self._set_status(Status.RESOLVED)
        return self._finished()

    def _set_front_matter(self, edit: Edit) -> None:
        front = self._layout.front
        if front:
            for name, value in edit.fields.items():
                front.set(self._lines, name, value)
            if edit.tags:
                front.add_tags(self._lines, edit.tags)
            return
        keys = [f"{name}: {scalar(value)}" for name, value in edit.fields.items() if value]
        if keys := [*keys, *(tag_lines(edit.tags) if edit.tags else ())]:
            gap = [""] if any(self._layout.lines[:1]) else []
            self._lines.insert(0, ["---", *keys, "---", *gap])

    def _set_status(self, status: Status) -> None:
        layout = self._layout
        front, place = layout.front, layout.status_place
        in_front = front is not None and isinstance(front.values.get("status", ()), str | None)
        if front and in_front:
            front.set(self._lines, "status", with_status(front.text_of("status") or "", status))
        if place:
            self._value_changes.append((place, with_status(place.value, status)))
        if not place and not in_front and status == Status.RESOLVED:
            self._add_status_line(status)

    def _add_status_line(self, status: Status) -> None:
        layout = self._layout
        at = layout.front.end if layout.front else 0
        title = layout.title_heading
        if title and at <= title.at < layout.header_end:
            # Below an entry the line is not read, and below a rule it would start front matter.
            above = layout.lines[at : title.at]
            if not any(starts_entry(line) or line.startswith("---") for line in above):
                at = title.at + 1 + (title.at + 1 in self._outline.underlines)
        before = [""] if at else []
        after = [""] if layout.lines[at : at + 1] not in ([], [""]) else []
        self._lines.insert(at, [*before, f"Status: {status.value}", *after])

    def _set_date(self, timestamp: str) -> None:
        front, labels = self._layout.front, self._layout.labels
        key = next((key for key in front_keys(UPDATED) if front and key in front.values), None)
        if front and key and isinstance(written := front.values[key] or "", str):
            date = with_date(written, timestamp)
            if date != written:
                front.set(self._lines, key, date)
        if place := next((labels[label] for label in UPDATED if label in labels), None):
            self._value_changes.append((place, with_date(place.value, timestamp)))

    def _splice_values(self) -> None:
        """Status and date may share a line, so each line is rebuilt once, from the right."""
        lines, changed = self._layout.lines, dict[int, str]()
        for place, value in sorted(self._value_changes, key=lambda change: -change[0].start):
            changed[place.at] = place.set_in(changed.get(place.at, lines[place.at]), value)
        for at, line in changed.items():
            self._lines.replace(at, at + 1, [line])

    def _add_entries(self, entries: list[Entry]) -> None:
        section = next(filter(holds_sessions, reversed(self._layout.sections)), None)
        last_entry = max(self._outline.entries, default=-1)
        if section is None or last_entry >= section.end:  # the newest entry is always the last
            self._new_sections += ["", "## Sessions", "", *_session_lines(entries, None)]
            return
        end = self._outline.last_text(section.at, section.end)
        headings = [section, *self._outline.inside(section)]
        self._insert_run(end, entries, times.find_date(headings[-1].text))

    def _insert_run(self, at: int, entries: list[Entry], day: str | None) -> None:
        """`day` is that of the heading above."""
        tight = entries[0].date == day and at in self._outline.entries.values()
        self._insert_block(at, _session_lines(entries, day), tight=tight)

    def _insert_before(self, at: int, run: list[Entry]) -> None:
        """Each goes under the heading of its own day."""
        headings = self._outline.headings
        index = bisect_left(headings, at, key=lambda heading: heading.at)
        above = [times.find_date(heading.text) for heading in headings[max(0, index - 2) : index]]
        day = above[-1] if above else None
        earlier = [entry for entry in run if day and (entry.date or day) < day]
        if earlier and self._outline.last_text(0, at) == headings[index - 1].at + 1:
            end = self._outline.last_text(0, headings[index - 1].at)
            self._insert_run(end, earlier, above[0] if index > 1 else None)
            run = [entry for entry in run if entry not in earlier]
        self._lines.insert(at, [line for entry in run for line in render_entry(entry)])

    def _ask_and_answer(self, new: list[Entry]) -> None:
        answered = {name for entry in new for name in entry.targets("answers")}
        listed = self._layout.questions if answered else []
        by_id = dict(zip(listed, with_ids((one.text, True) for one in listed), strict=True))
        for question in self._layout.open_questions if answered else ():
            if names := answered & {question.id, by_id[question].id}:
                answered -= names  # a typed question may be there twice
                struck = question.struck_lines(self._layout.lines)
                self._lines.replace(question.at, question.end, struck)
        bullets = []
        for entry in (entry for entry in new if entry.type == "question"):
            bullet = question_line(entry.content)
            is_answered = answered & {entry.id, short_hash(first_line(entry.content))}
            bullets.append(f"- ~~{bullet[2:]}~~" if is_answered else bullet)
        if bullets:
            self._add_questions(bullets)

    def _add_questions(self, bullets: list[str]) -> None:
        layout = self._layout
        section = next(filter(self._takes_bullets, reversed(layout.question_sections)), None)
        if section is None:
            self._new_sections += ["", "## Open Questions", "", *bullets]
            return
        end = self._outline.last_text(section.at, section.end)
        last = layout.lines[end - 1]
        wrapped = any(found.end == end > found.at + 1 for found in layout.questions[-1:])
        tight = wrapped or (last.startswith("- ") and not starts_entry(last))
        self._insert_block(end, bullets, tight=tight)

    def _takes_bullets(self, section: Heading) -> bool:
        # Under a subheading that is itself a question, a bullet would read as its detail.
        asks = any(map(is_question_heading, self._outline.inside(section)))
        return section.level <= 2 and not asks

    def _fill_resolution(self, text: str) -> None:
        # A fence here could pair with one that someone left unclosed further up.
        lines = write_prose(text, allow_fences=not self._outline.has_unclosed_fence)
        section = self._layout.section("resolution")
        end = self._outline.last_text(section.at, section.end) if section else 0
        # Indented lines right after an entry would become part of it.
        if section is None or end in self._outline.entries.values():
            self._new_sections += ["", "## Resolution", "", *lines]
        else:
            self._insert_block(end, lines)

    def _clear_resolution(self) -> None:
        """Remove the text that closing copied here. The entry and hand-written text stay."""
        layout = self._layout
        section = layout.section("resolution")
        if section is None:
            return
        end = self._outline.last_text(section.at, section.end)
        for resolution in reversed(standing_resolutions(layout.entries)):
            below = layout.lines[section.at + 1 : end]
            says_the_same = unformatted("\n".join(below)) == unformatted(resolution.content)
            if says_the_same and below[:1] == [""]:
                self._lines.replace(section.at + 1, end, [])  # however it has been reformatted
                return
            for allow_fences in (True, False):
                copy = ["", *write_prose(resolution.content, allow_fences=allow_fences)]
                start = end - len(copy)
                if start > section.at and layout.lines[start:end] == copy:
                    self._lines.replace(start, end, [])
                    end = start
                    break

    def _insert_block(self, at: int, block: list[str], *, tight: bool = False) -> None:
        following = self._layout.lines[at : at + 1]
        after = [""] if following and following[0].strip() else []
        self._lines.insert(at, [*([] if tight else [""]), *block, *after])


def _session_lines(entries: list[Entry], current_day: str | None) -> list[str]:
    lines: list[str] = []
    for day, run in groupby(entries, key=lambda entry: entry.date):
        if lines or day != current_day:
            lines += [*([""] if lines else []), f"### Session {day}", ""]
        lines += [line for entry in run for line in render_entry(entry)]
    return lines


def with_title_in_place(layout: Layout, old: str, new: str) -> bytes:
    """The title changed in the heading and the front matter, where they have it."""
    lines, heading = Lines(layout.source), layout.title_heading
    if layout.front and layout.front.text_of("title"):
        layout.front.set(lines, "title", new)
    old = " ".join(old.split()) if "\n" in old else old
    if heading and heading.text.removesuffix(old).strip().lower() in ("", "thread:"):
        before, found, after = layout.lines[heading.at].rpartition(old)
        if found:
            lines.replace(heading.at, heading.at + 1, [before + new + after])
    return lines.encode()


def with_title_in_front_matter(layout: Layout, title: str) -> bytes:
    lines = Lines(layout.source)
    if layout.front:
        layout.front.set(lines, "title", title)
    else:
        lines.insert(0, ["---", f"title: {scalar(title)}", "---"])
    return lines.encode()


def without_tags(layout: Layout, tags: Collection[str]) -> bytes:
    lines = Lines(layout.source)
    if layout.front:
        layout.front.remove_tags(lines, tags)
    if place := layout.labels.get("tags"):
        written = read_tags(place.value.strip("[]"))
        kept = [tag for tag in written if tag.strip("`") not in tags]
        if kept != written:
            value = f"[{', '.join(kept)}]" if place.value[0] == "[" else ", ".join(kept) or "none"
            lines.replace(place.at, place.at + 1, [place.set_in(layout.lines[place.at], value)])
    return lines.encode()
