"""A ledger's bytes to hits, rules and retired rules, and edits back to bytes. No I/O.

Hits and rules go between their markers. A retired rule is any line outside those regions that
carries its tag, so retirements need no markers of their own and merge as a set of lines.

To merge three ledgers, merge their `prose()` as text, parse the result, and give it the merged
sets with `edited()`.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from gitthreads.errors import FileError
from gitthreads.formats.encoding import Source, decode
from gitthreads.formats.lines import Lines
from gitthreads.ledger.errors import MalformedLedgerError
from gitthreads.ledger.file.entries import RETIRED_TAG, LedgerHit, Retired, Rule
from gitthreads.ledger.file.markers import TEMPLATE, find_regions
from gitthreads.ledger.file.syntax import (
    CONFLICT,
    CONFLICT_EDGES,
    SIGN_OF_FORMATTING,
    BadLine,
    LineProblem,
    looks_like_hit,
    read_hit,
    read_retired,
    read_rule,
    unwrap,
)

# Begins the line of prose that keeps the second wording when two fragments promote one class.
PROMOTED_TWICE = "Promoted twice:"
# A rule may be reworded or deleted, so only this line tells that its fragment was folded.
FOLDED = "<!-- gitthreads:folded {} -->"
_RETIRED_HEADING = "## Retired"
_Line = TypeVar("_Line", LedgerHit, Rule)


class LedgerDocument:
    """One version of a ledger. If it has `problems`, its lists are incomplete."""

    def __init__(self, source: Source) -> None:
        self.retired: list[Retired] = []
        self.stray_lines: list[int] = []  # lines outside the markers that look like hits
        self._source = source
        self.doubt = source.doubt
        written = Lines(source).lines
        self._lines = [line.strip() for line in written]
        self._wrapped: dict[int, int] = {}  # an entry's first row, and the row after its last
        if re.search(SIGN_OF_FORMATTING, source.text):
            self._wrapped = unwrap(written, self._lines)
        self._retired_rows: list[int] = []
        self._rule_region, self._hit_region, self.problems = find_regions(self._lines)
        self.rules, self._rule_rows = self._read_region(
            self._rule_region, read_rule, "class_name", "the class already has a rule, on"
        )
        self.hits, self._hit_rows = self._read_region(
            self._hit_region, read_hit, "thread", "the thread id is repeated from"
        )
        self._read_prose()
        self.problems.sort()

    def line_of(self, entry: LedgerHit | Rule | Retired) -> int:
        """The line of one of this document's entries, counted from 1."""
        return self._rows[entry] + 1

    def has_folded(self, mark: str) -> bool:
        return FOLDED.format(mark) in self._source.text

    def second_wordings(self) -> list[Rule]:
        prose = (self._lines[row] for row in self._prose_rows())
        found = (re.match(f"{PROMOTED_TWICE} `([^`]+)`[^:]*:? *(.*)", line) for line in prose)
        return [Rule(*remark.groups()) for remark in found if remark]

    def remarks(self) -> list[str]:
        """A sentence for each rule that has a second wording from another branch."""
        named = {rule.class_name for rule in self.second_wordings()}
        return [
            f"{rule.class_name} was promoted twice, and keeps its first wording; after a fold, "
            f"the ledger has the other on a `{PROMOTED_TWICE}` line, to delete once you have chosen"
            for rule in self.rules
            if rule.class_name in named
        ]

    def edited(
        self,
        *,
        hits: Sequence[LedgerHit] | None = None,
        rules: Sequence[Rule] | None = None,
        retired: Sequence[Retired] | None = None,
    ) -> bytes:
        """The file with exactly these entries in this order, and every other byte as it was."""
        lines = Lines(self._source)
        if hits is not None:
            self._fill(lines, self.hits, self._hit_rows, hits, self._hit_region)
        if rules is not None:
            self._fill(lines, self.rules, self._rule_rows, rules, self._rule_region)
        if retired is not None and self.retired:
            _splice(lines, self.retired, self._spans(self._retired_rows), retired)
        elif retired:
            self._start_retired(lines, [str(entry) for entry in retired])
        return lines.encode()

    def prose(self) -> bytes:
        """The file with no entries: the user's text and the markers."""
        return self.edited(hits=(), rules=(), retired=())

    @cached_property
    def _rows(self) -> dict[LedgerHit | Rule | Retired, int]:
        entries: list[LedgerHit | Rule | Retired] = [*self.hits, *self.rules, *self.retired]
        rows = self._hit_rows + self._rule_rows + self._retired_rows
        return dict(zip(entries, rows, strict=True))

    def _spans(self, rows: list[int]) -> list[tuple[int, int]]:
        return [(row, self._wrapped.get(row, row + 1)) for row in rows]

    def _fill(
        self,
        lines: Lines,
        old: Sequence[object],
        rows: list[int],
        new: Sequence[object],
        region: range,
    ) -> None:
        if old and new:
            _splice(lines, old, self._spans(rows), new)
        elif old or new:  # formatters want a blank line between a marker and a list
            lines.replace(region.start, region.stop, ["", *map(str, new), ""] if new else [])

    def _add_problem(self, row: int, message: object) -> None:
        self.problems.append(LineProblem(row + 1, str(message)))

    def _read_region(
        self, region: range, read: Callable[[str], _Line], unique: str, repeated: str
    ) -> tuple[list[_Line], list[int]]:
        """The good entries and their rows. No two may have the same value of the field `unique`."""
        entries, first_rows = [], dict[str, int]()
        for row in region:
            if line := self._lines[row]:
                try:
                    entry = read(line)
                    if (first := first_rows.setdefault(getattr(entry, unique), row)) != row:
                        raise BadLine(f"{repeated} line {first + 1}")
                    entries.append(entry)
                except BadLine as cause:
                    self._add_problem(row, cause)
        return entries, list(first_rows.values())

    def _prose_rows(self) -> Iterator[int]:
        first, second = sorted((self._rule_region, self._hit_region), key=lambda rows: rows.start)
        yield from range(first.start)
        yield from range(first.stop, second.start)
        yield from range(second.stop, len(self._lines))

    def _read_prose(self) -> None:
        in_example = False
        for row in self._prose_rows():
            line = self._lines[row]
            if line.startswith(("```", "~~~")):
                in_example = not in_example
            elif _looks_retired(line):
                try:
                    self.retired.append(read_retired(line))
                    self._retired_rows.append(row)
                except BadLine as cause:
                    self._add_problem(row, cause)
            elif in_example:
                continue
            elif line.partition(" ")[0] in CONFLICT_EDGES:
                self._add_problem(row, CONFLICT)
            elif looks_like_hit(line):
                self.stray_lines.append(row + 1)

    def _start_retired(self, lines: Lines, new: list[str]) -> None:
        end = len(self._lines)
        headings = [row for row in self._prose_rows() if self._lines[row] == _RETIRED_HEADING]
        if not headings:
            gap = [""] if self._lines[-1] or end in self._wrapped.values() else []
            lines.insert(end, [*gap, _RETIRED_HEADING, "", *new])
        elif (below := headings[-1] + 1) < end and not self._lines[below]:
            text_follows = below + 1 < end and self._lines[below + 1]
            lines.insert(below + 1, [*new, ""] if text_follows else new)
        else:
            lines.insert(below, ["", *new, ""] if below < end else ["", *new])


def parse(data: bytes | None, path: str) -> LedgerDocument:
    """A whole ledger, or MalformedLedgerError naming its first bad line."""
    document = scan(data, path)
    if document.problems:
        raise malformed(document.problems, path)
    return document


def scan(data: bytes | None, path: str) -> LedgerDocument:
    """A ledger with all its bad lines in `problems`, in any encoding. None reads as a new one."""
    try:
        return LedgerDocument(decode(TEMPLATE if data is None else data, path))
    except FileError as error:
        document = LedgerDocument(Source(""))
        document.problems = [LineProblem(error.line or 1, error.message)]
        return document


def malformed(problems: Sequence[LineProblem], path: str) -> MalformedLedgerError:
    # A conflict explains the repeats and lost markers that come with it.
    first = next((problem for problem in problems if problem.message == CONFLICT), problems[0])
    if first.message == CONFLICT:
        hint = "run `gitthreads reconcile`, or keep both sides' hits and one rule for each class"
    else:
        hint = "fix it by hand; `gitthreads ledger verify` lists every bad line"
    return MalformedLedgerError(first.message, path=path, line=first.line, hint=hint)


def _looks_retired(line: str) -> bool:
    """No-break spaces are let through, so that the line is named and not taken for prose."""
    line = line.replace("\xa0", " ")
    return line.startswith("- `") and RETIRED_TAG in line and not looks_like_hit(line)


def _splice(
    lines: Lines, old: Sequence[object], spans: list[tuple[int, int]], new: Sequence[object]
) -> None:
    """Turn `old`, which is on `spans`, into `new`, leaving alone the lines that can stay."""
    places = {entry: index for index, entry in enumerate(old)}
    passed = 0
    waiting: list[str] = []
    for entry in new:
        index = places.get(entry, -1)
        if index < passed:
            waiting.append(str(entry))
            continue
        if waiting:
            lines.insert(spans[passed][0], waiting)
            waiting = []
        for span in spans[passed:index]:
            lines.replace(*span, [])
        passed = index + 1
    for span in spans[passed:]:
        lines.replace(*span, [])
    lines.insert(spans[-1][1], waiting)
