"""Choosing the few words of a thread that show why it matched."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import accumulate

from gitthreads.recall.index.words import fold, folded_lengths
from gitthreads.store.paths import composed
from gitthreads.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from re import Pattern

    from gitthreads.recall.index.passages import Passage

    Span = tuple[int, int]

_LENGTH = 140
_CHARACTERS_BEFORE = 40
_STARTS_TRIED = 20


def best_snippet(passages: list[Passage], patterns: list[Pattern[str]]) -> Passage:
    """A line from the first passage with the most terms; the first passage if none has any."""
    best, most = passages[0], 0
    for passage in passages:
        folded = fold(passage[1])
        count = sum(pattern.search(folded) is not None for pattern in patterns)
        if count > most:
            best, most = passage, count
        if most == len(patterns):
            break
    line = composed(" ".join(best[1].split()))
    return best[0], one_line(_excerpt(line, _spans_by_term(line, patterns)))


def matched_spans(line: str, patterns: list[Pattern[str]]) -> list[Span]:
    """The start and end of each match in a composed line."""
    return sorted({span for spans in _spans_by_term(line, patterns) for span in spans})


def _spans_by_term(line: str, patterns: list[Pattern[str]]) -> list[list[Span]]:
    folded = fold(line)
    found = [[match.span() for match in pattern.finditer(folded)] for pattern in patterns]
    if line.isascii() or not any(found):
        return found
    ends = list(accumulate(folded_lengths(line)))
    return [
        [(bisect_right(ends, start), bisect_left(ends, end) + 1) for start, end in spans]
        for spans in found
    ]


def _excerpt(line: str, terms: list[list[Span]]) -> str:
    if len(line) <= _LENGTH:
        return line

    def terms_near(anchor: int) -> int:
        reach = anchor + _LENGTH - _CHARACTERS_BEFORE
        return sum(bisect_left(spans, (anchor,)) < bisect_left(spans, (reach,)) for spans in terms)

    starts = sorted(start for spans in terms[:_STARTS_TRIED] for start, _ in spans[:_STARTS_TRIED])
    anchor = max(starts, key=terms_near, default=0)
    start = max(0, min(anchor - _CHARACTERS_BEFORE, len(line) - _LENGTH))
    end = start + _LENGTH
    # Cut between words, in scripts that use spaces.
    if start:
        start = line.find(" ", start - 1, min(anchor, start + 20)) + 1 or start
    if end < len(line) and (space := line.rfind(" ", max(anchor, end - 20), end + 1)) > 0:
        end = space
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
