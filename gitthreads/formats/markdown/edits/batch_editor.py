"""Splicing many entries into a markdown thread at once."""

from __future__ import annotations

from bisect import bisect_left

from gitthreads import times
from gitthreads.formats.edit import Batch
from gitthreads.formats.markdown.edits.editor import MarkdownEditor
from gitthreads.formats.markdown.entry_lines import render_entry
from gitthreads.formats.markdown.questions import question_line
from gitthreads.model import Entry, short_hash
from gitthreads.text import first_line


class BatchEditor(MarkdownEditor):
    """Each method is one pass over the file, and needs an editor of its own."""

    def without_resolution(self) -> bytes:
        self._clear_resolution()
        return self._finished()

    def with_resolution(self, text: str) -> bytes:
        self._fill_resolution(text)
        return self._finished()

    def with_entries(self, batch: Batch) -> bytes:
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
        return self._finished()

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
        for question in self._layout.open_questions if answered else ():
            if question.id in answered:
                answered.remove(question.id)  # a typed question may be there twice
                struck = question.struck_lines(self._layout.lines)
                self._lines.replace(question.at, question.end, struck)
        bullets = []
        for entry in (entry for entry in new if entry.type == "question"):
            bullet = question_line(entry.content)
            is_answered = answered & {entry.id, short_hash(first_line(entry.content))}
            bullets.append(f"- ~~{bullet[2:]}~~" if is_answered else bullet)
        if bullets:
            self._add_questions(bullets)
