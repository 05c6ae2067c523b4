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
_LEAD = 40
_PLACES_TRIED = 20


def best_snippet(passages: list[Passage], patterns: list[Pattern[str]]) -> Passage:
    """A line from the first passage with the most terms; with none, from the very first."""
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

    def terms_near(place: int) -> int:
        reach = place + _LENGTH - _LEAD
        return sum(bisect_left(spans, (place,)) < bisect_left(spans, (reach,)) for spans in terms)

    places = sorted(start for spans in terms[:_PLACES_TRIED] for start, _ in spans[:_PLACES_TRIED])
    place = max(places, key=terms_near, default=0)
    start = max(0, min(place - _LEAD, len(line) - _LENGTH))
    end = start + _LENGTH
    # Cut at spaces, where the script has them.
    if start:
        start = line.find(" ", start - 1, min(place, start + 20)) + 1 or start
    if end < len(line) and (space := line.rfind(" ", max(place, end - 20), end + 1)) > 0:
        end = space
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
