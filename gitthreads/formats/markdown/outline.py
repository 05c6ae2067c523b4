"""The structure of a markdown file: its headings and entries, ignoring those in code fences."""

import re
from functools import cached_property

from gitthreads.formats.lines import conflict_error, is_conflict_marker
from gitthreads.formats.markdown.entry_lines import starts_entry, starts_wrapped_entry
from gitthreads.text import bare_words

USUAL_SECTIONS = ("context", "goal", "session", "open question", "resolution", "status", "next")
_LONGEST_ITEM = 100  # lines; looking further back would take quadratic time


class Heading:
    """A heading on line `at`, whose section runs up to line `end`."""

    def __init__(self, at: int, level: int, text: str, end: int) -> None:
        self.at = at
        self.level = level
        self.text = text
        self.end = end
        self.index = 0
        # For matching: lower case, without decoration or numbering.
        self.name = text.lower().replace("*", "").strip("#_: ")
        if not self.name[:1].isalpha():
            self.name = _from_first_letter(self.name)


class Outline:
    """`entries` maps each entry's first line to the line after its last.

    `fenced` holds the lines of code fences and comments, `underlines` those under a heading.
    """

    def __init__(self, lines: list[str], skipped: range, path: str) -> None:
        self.lines = lines
        self.skipped = skipped
        self.headings: list[Heading] = []
        self.entries: dict[int, int] = {}
        self.fenced: set[int] = set()
        self.has_unclosed_fence = False
        self.underlines: set[int] = set()
        self._never_closed: dict[str, tuple[int, int]] = {}
        self._no_comment_end_before = 0
        self._scan(0, skipped.start, path)
        self._scan(skipped.stop, len(lines), path)
        self._close_headings()

    @cached_property
    def bracketed_entries(self) -> list[str]:
        """The words of each entry whose text starts with `[`."""
        entries = (" ".join(self.lines[at:end]) for at, end in self.entries.items())
        said = (entry.partition("):")[2].lstrip(" \\") for entry in entries)
        return [bare_words(text) for text in said if text[:1] == "["]

    def inside(self, section: Heading) -> list[Heading]:
        """The headings within a section."""
        start = end = section.index + 1
        while end < len(self.headings) and self.headings[end].at < section.end:
            end += 1
        return self.headings[start:end]

    def last_text(self, start: int, end: int) -> int:
        """The line after the last one in the range that is not blank."""
        while end > start and not self.lines[end - 1].strip():
            end -= 1
        return end

    def prose(self, start: int, end: int) -> list[str]:
        """The lines in the range that are neither entries nor front matter."""
        kept = []
        while start < end:
            if start in self.entries:
                start = self.entries[start]
                continue
            if start not in self.skipped and start not in self.underlines:
                kept.append(self.lines[start])
            start += 1
        return kept

    def _scan(self, at: int, stop: int, path: str) -> None:
        lines = self.lines
        while at < stop:
            line = lines[at]
            if not line or (first := line[0]) not in "#-*+`~<>= ":
                pass
            elif first == " ":
                at = self._read_indented(at, stop)
            elif first == "#":
                self._read_heading(at)
            elif first in "-*+" and (starts_entry(line) or starts_wrapped_entry(lines, at)):
                self.entries[at] = self._entry_end(at, stop)
                at = self.entries[at] - 1
            elif first in "=-" and line[1:2] in ("", first):
                self._read_underline(at)
            elif first in "`~":
                at = self._skip_fence(at, stop)
            elif is_conflict_marker(line):
                raise conflict_error(path, at + 1)
            elif line.startswith("<!--") and "-->" not in line:
                at = self._skip_comment(at, stop)
            at += 1

    def _read_indented(self, at: int, stop: int) -> int:
        """Up to three spaces before a block change nothing, except in a list item."""
        text = self.lines[at].lstrip(" ")
        if text.startswith(("```", "~~~")):
            return self._skip_fence(at, stop)
        if self.lines[at].startswith("    ") or not text.startswith(("#", "=", "--", "<!--")):
            return at
        if self._is_in_list_item(at):
            return at
        if text[0] == "<":
            return at if "-->" in text else self._skip_comment(at, stop)
        if text[0] != "#":
            self._read_underline(at)
        elif not self._is_in_stored_text() or _is_usual(text):
            self._read_heading(at)
        return at

    def _is_in_list_item(self, at: int) -> bool:
        indent = len(self.lines[at]) - len(self.lines[at].lstrip(" "))
        nearest = max(at - _LONGEST_ITEM, self.headings[-1].at if self.headings else -1, -1)
        for above in range(at - 1, nearest, -1):
            line = self.lines[above]
            if line[:indent].strip():
                marker = re.match(r" *(?:[-*+]|[0-9]+[.)]) +", line)
                if marker or not self.lines[above - 1].strip() or above in self.fenced:
                    return bool(marker and marker.end() <= indent)
        return False

    def _is_in_stored_text(self) -> bool:
        """Release 0.1.0 stored an indented `# comment` in a context or resolution as it was."""
        ours = bool(self.headings) and self.headings[0].text.startswith("Thread:")
        return ours and self.headings[-1].text in ("Context", "Resolution")

    def _read_heading(self, at: int) -> None:
        line = self.lines[at].lstrip(" ")
        text = line.lstrip("#")
        level = len(line) - len(text)
        if level <= 6 and text[:1] in (" ", "\t", "\xa0") and (text := text.strip()):
            # A closing `#` is decoration, except in a title that gitthreads wrote.
            if text[-1] == "#" and not text.startswith("Thread:"):
                bare = text.rstrip("#")
                text = bare.rstrip() if bare.endswith((" ", "\t")) else text
            self.headings.append(Heading(at, level, text, len(self.lines)))

    def _read_underline(self, at: int) -> None:
        """A short line of its own with `===` or `---` under it is a heading."""
        line = self.lines[at].strip()
        text = self.lines[at - 1].strip() if at and at - 1 not in self.skipped else ""
        above = at - 2
        alone = above < 0 or above in self.skipped or not self.lines[above].strip()
        alone |= above in self.underlines or any(last.at == above for last in self.headings[-1:])
        if line.strip(line[0]) or not alone or not text.lstrip("*_")[:1].isalnum():
            return
        if self.lines[at - 1].startswith(("    ", "\t", "* ")) or at - 1 in self.fenced:
            return
        is_plain = text[0].isalnum() and self.lines[at - 1][0] != " "
        is_plain &= self.lines[at].startswith(("===", "---"))
        is_title = is_plain and line[0] == "=" and not self.headings
        is_name = is_plain and len(text) < 40 and text[-1].isalpha() and ":" not in text
        if is_title or is_name or (_is_usual(text) and not self._is_in_list_item(at - 1)):
            self.headings.append(Heading(at - 1, 1 if is_title else 2, text, len(self.lines)))
            self.underlines.add(at)

    def _skip_comment(self, at: int, stop: int) -> int:
        """The line that ends an HTML comment. One that runs into an entry is text."""
        if at >= self._no_comment_end_before:
            end = at + 1
            while end < stop and not starts_entry(line := self.lines[end]):
                if is_conflict_marker(line):
                    break
                if "-->" in line:
                    self.fenced.update(range(at, end + 1))
                    return end
                end += 1
            self._no_comment_end_before = end
        return at

    def _entry_end(self, at: int, stop: int) -> int:
        end = at + 1
        while end < stop and ((line := self.lines[end]).startswith(("  ", "\t")) or line in " "):
            end += 1
        return self.last_text(at, end)

    def _skip_fence(self, at: int, stop: int) -> int:
        """The line that closes a fence. One that never closes is text, so it hides nothing."""
        line = self.lines[at].lstrip(" ")
        indent, mark = len(self.lines[at]) - len(line), line[:1]
        if indent > 3 or not line.startswith(("```", "~~~")):
            return at
        width = len(line) - len(line.lstrip(mark))
        if mark == "`" and mark in line[width:]:
            return at
        start = " " * indent + mark
        # Remembering failures keeps a file of unclosed fences from taking quadratic time.
        until, widest = self._never_closed.get(start, (0, 0))
        if at >= until or width <= widest:
            end, widest = at + 1, 0
            any_indent = not self._is_in_list_item(at)
            # An entry's continuation lines are indented, and must not close an indented fence.
            while end < stop and not (indent and starts_entry(self.lines[end])):
                closer = self.lines[end]
                any_indent = any_indent and not closer.startswith("- **")
                aligned = closer.startswith(start) or (any_indent and mark in closer[:4])
                if aligned and not (closer := closer.strip()).strip(mark):
                    if len(closer) >= width:
                        self.fenced.update(range(at, end + 1))
                        return end
                    widest = max(widest, len(closer))
                end += 1
            self._never_closed[start] = (end, widest)
        self.has_unclosed_fence = True
        return at

    def _close_headings(self) -> None:
        unclosed: list[Heading] = []
        for index, heading in enumerate(self.headings):
            heading.index = index
            while unclosed and unclosed[-1].level >= heading.level:
                unclosed.pop().end = heading.at
            unclosed.append(heading)


def _is_usual(heading: str) -> bool:
    name = _from_first_letter(heading.lower()).rstrip("#*_:? ")
    return name.removesuffix("s") in (*USUAL_SECTIONS, "next step", "question")


def _from_first_letter(text: str) -> str:
    return next((text[at:] for at, char in enumerate(text) if char.isalpha()), "")
