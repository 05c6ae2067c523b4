"""Fingerprints of code, which ignore indentation, blank lines and line ends.

A file's is one hash. That of some lines is `COUNT.HASH`, whose first four digits are of the first
line alone, so that a search tries few places. Where the file had the same lines more than once,
`.COPIES.N-HASH.N-HASH` follows: the fewest lines above, and below, that set these apart.
Where indentation decides nesting, `+HASH` of the lines' depths comes last.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from zlib import crc32

from gitthreads.citations.nesting import depths
from gitthreads.knowledge.statement import Span

_OF_LINES = r"([0-9]{1,9})\.([0-9a-f]{12})(?:\.([0-9]{1,9})((?:\.[0-9]{1,2}-[0-9a-f]{4}){2}))?"
_TOKEN = rb"\"[^\"]*\"|'[^']*'|[\w\x80-\xff]+|[-+*/<>=!&|]=|\S"
_MOST_CONTEXT = 30
# Less code than this, such as `return None`, says nothing about which file it is in.
_DISTINCTIVE_BYTES = 16


def digest(parts: Iterable[bytes]) -> str:
    return format(crc32(b"\n".join(parts)), "08x")


def _words(lines: Iterable[bytes]) -> set[bytes]:
    return set(re.findall(rb"[\w\x80-\xff]+", b" ".join(lines)))


class Code:
    """One version of a file."""

    def __init__(self, data: bytes) -> None:
        self._rows = data.removeprefix(b"\xef\xbb\xbf").splitlines()
        self._depths: dict[str, list[int] | None] = {}
        self._compared: dict[Code, list[tuple[str, int, int, int, int]]] = {}
        every = [b" ".join(row.split()) for row in self._rows]
        self.line_count = len(every)
        self.lines = list(filter(None, every))
        self._numbers = [number for number, line in enumerate(every, 1) if line]

    def fingerprint(self, span: Span | None = None) -> str:
        """Empty if the span holds no code."""
        if span is None:
            return digest(self.lines)
        indexes = self._indexes(span)
        if not indexes:
            return ""
        start, count = indexes[0], len(indexes)
        hashed = digest([self.lines[start]])[:4] + digest(self.lines[start : start + count])
        copies = self._starts(count, hashed)
        if len(copies) == 1:
            return f"{count}.{hashed}"
        others = [other for other in copies if other != start]
        sides = (self._distinction(start, others, count, below) for below in (False, True))
        return f"{count}.{hashed}.{len(copies)}.{'.'.join(sides)}"

    def with_nesting(self, path: str, span: Span | None = None) -> str:
        """The fingerprint, and how the lines are nested if that matters in a file of this name."""
        fingerprint = self.fingerprint(span)
        nesting = fingerprint and self.nesting(path, span)
        return f"{fingerprint}+{nesting}" if nesting else fingerprint

    def nesting(self, path: str, span: Span | None = None) -> str:
        if (found := self._depths_as(path)) is None:
            return ""
        cited = [found[at] for at in self._indexes(span)] if span else found
        return digest(b"%d" % depth for depth in cited)[:4]

    def text(self, span: Span | None) -> list[str]:
        rows = self._rows[span[0] - 1 : span[1]] if span else self._rows
        return [row.decode("utf-8", "replace") for row in rows]

    def reformatted(self, path: str, span: Span, newer: Code) -> Span | None:
        """Where these lines are in `newer`, if only their wrapping, spaces or quotes differ."""
        indexes = self._indexes(span)
        if not (near := self.trace(span, newer)):
            return None
        wanted, starts = self._tokens(path, indexes[0], None, indexes[-1] + 1)
        around = newer._indexes(near)
        for first in range(max(0, around[0] - len(indexes)), around[-1] + 1):
            if newer.lines[first][:1] not in (wanted[0][:1], b"'"):
                continue
            tokens, own = newer._tokens(path, first, len(wanted), len(newer.lines))
            last = first + len(own) - 1
            is_same = tokens == wanted and last >= around[0]
            if is_same and all(own.get(at, depth) == depth for at, depth in starts.items()):
                return newer._numbers[first], newer._numbers[last]
        return None

    def is_nested_as(self, fingerprint: str, path: str, span: Span | None) -> bool:
        """True too if the fingerprint does not say."""
        cited = fingerprint.partition("+")[2]
        return not cited or self.nesting(path, span) in ("", cited)

    def holds(self, fingerprint: str) -> bool:
        """However they are nested."""
        if "." in fingerprint:
            return self.find(fingerprint) is not None
        return self.fingerprint() == fingerprint.partition("+")[0]

    def may_hold(self, fingerprint: str) -> bool:
        """A quick test of some lines' fingerprint, by the first of them."""
        return fingerprint.partition(".")[2][:4] in self._by_hash

    def find(self, fingerprint: str, near: Span | None = None) -> Span | None:
        """Where the lines with this fingerprint are now."""
        parts = re.fullmatch(_OF_LINES, fingerprint.partition("+")[0])
        if not parts:
            return None
        count = int(parts[1])
        sides = [side.split("-") for side in (parts[4] or "").split(".")[1:]]
        starts = self._starts(count, parts[2])
        agreeing = {
            start: sum(
                size != "0" and self._context(start, count, int(size), bool(below)) == hashed
                for below, (size, hashed) in enumerate(sides)
            )
            for start in starts
        }
        if len(starts) < int(parts[3] or 1):  # a copy has changed, and it may be the cited one
            starts = [start for start in starts if agreeing[start]]
        if not starts:
            return None
        line = near[0] if near else 1
        start = min(starts, key=lambda at: (-agreeing[at], abs(self._numbers[at] - line)))
        if near and self._indexes(near) == list(range(start, start + count)):
            return near
        return self._numbers[start], self._numbers[start + count - 1]

    def guess(self, fingerprint: str, span: Span) -> Span | None:
        """Where changed lines are, without history: at the first of them, if that stayed."""
        starts = self._by_hash.get(fingerprint.partition(".")[2][:4], [])
        if not starts:
            return None
        first = min((self._numbers[at] for at in starts), key=lambda line: abs(line - span[0]))
        if len(starts) > 1 and first != span[0]:
            return None
        end = max(1, self.line_count)
        return min(first, end), min(first + span[1] - span[0], end)

    def trace(self, span: Span, newer: Code) -> Span | None:
        """What these lines became. If they were deleted, that is the line after them."""
        indexes = self._indexes(span)
        if not indexes or not newer.lines:
            return None
        first, last = indexes[0], indexes[-1]
        became: list[int] = []
        for action, old, old_end, new, new_end in self._edits(newer):
            if old <= last and old_end > first and action != "insert":
                if old_end - old == new_end - new:
                    became += [new + max(0, first - old), new + min(last, old_end - 1) - old]
                elif new < new_end:
                    became += [new, new_end - 1]
                elif old <= first and last < old_end:
                    became.append(min(new, len(newer.lines) - 1))
        return (newer._numbers[min(became)], newer._numbers[max(became)]) if became else None

    def first_difference(self, newer: Code, span: Span | None) -> int:
        """The first line of `newer`, within the span, that this version does not have."""
        first, last = span or (1, newer.line_count)
        for action, _, _, new, new_end in self._edits(newer) if newer.lines else ():
            touched = newer._numbers[min(new, len(newer.lines) - 1) : max(new_end, new + 1)]
            if action != "equal" and (within := [n for n in touched if first <= n <= last]):
                return within[0]
        return first

    def was_cut(self, span: Span, newer: Code) -> bool:
        """Whether `newer` has less than half of these lines' words in their place."""
        indexes, kept = self._indexes(span), []
        for action, old, old_end, new, new_end in self._edits(newer):
            if action == "equal":
                kept += [self.lines[at] for at in indexes if old <= at < old_end]
            elif old <= indexes[-1] and old_end > indexes[0]:
                kept += newer.lines[new:new_end]
        words = _words(self.lines[at] for at in indexes)
        return 2 * len(words & _words(kept)) < len(words)

    def was_deleted(self, span: Span, newer: Code) -> bool:
        """Whether nothing in `newer` is these lines, edited."""
        indexes = self._indexes(span)
        words = _words(self.lines[at] for at in indexes)
        return not any(
            old_end - old == new_end - new or words & _words(newer.lines[new:new_end])
            for _, old, old_end, new, new_end in self._edits(newer)
            if max(old, indexes[0]) < min(old_end, indexes[-1] + 1)
        )

    def is_distinctive(self, span: Span | None) -> bool:
        indexes = self._indexes(span or (1, self.line_count))
        return sum(len(self.lines[at]) for at in indexes) >= _DISTINCTIVE_BYTES

    def _edits(self, newer: Code) -> list[tuple[str, int, int, int, int]]:
        from difflib import SequenceMatcher  # 2 ms of every hook, and only changed code needs it

        if newer not in self._compared:
            self._compared[newer] = [*SequenceMatcher(None, self.lines, newer.lines).get_opcodes()]
        return self._compared[newer]

    def _indexes(self, span: Span) -> list[int]:
        numbers = self._numbers
        return list(range(bisect_left(numbers, span[0]), bisect_right(numbers, span[1])))

    def _depths_as(self, path: str) -> list[int] | None:
        if path not in self._depths:
            self._depths[path] = depths(path, self._rows)
        return self._depths[path]

    def _tokens(
        self, path: str, first: int, enough: int | None, end: int
    ) -> tuple[list[bytes], dict[int, int]]:
        """Those of whole lines, and each line's depth by the place of its first token."""
        tokens: list[bytes] = []
        starts, nested = {}, self._depths_as(path)
        for at in range(first, end):
            if enough is not None and len(tokens) >= enough:
                break
            starts[len(tokens)] = nested[at] if nested else 0
            line = self.lines[at]
            is_last_item = b"".join(self.lines[at + 1 : at + 2]).startswith((b")", b"]", b"}"))
            found = re.findall(_TOKEN, line.removesuffix(b",") or line if is_last_item else line)
            tokens += (token.replace(b"'", b'"') for token in found)
        return tokens, starts

    @cached_property
    def _by_hash(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for at, line in enumerate(self.lines):
            found.setdefault(f"{crc32(line) >> 16:04x}", []).append(at)
        return found

    def _starts(self, count: int, hashed: str) -> list[int]:
        possible = (at for at in self._by_hash.get(hashed[:4], ()) if at + count <= len(self.lines))
        return [
            at for at in possible if count and digest(self.lines[at : at + count]) == hashed[4:]
        ]

    def _context(self, start: int, count: int, size: int, below: bool) -> str:
        end = start + count
        around = self.lines[end : end + size] if below else self.lines[max(0, start - size) : start]
        return digest(around)[:4]

    def _distinction(self, start: int, others: list[int], count: int, below: bool) -> str:
        for size in range(1, _MOST_CONTEXT + 1):
            own = self._context(start, count, size, below)
            if all(self._context(other, count, size, below) != own for other in others):
                return f"{size}-{own}"
        return "0-0000"
