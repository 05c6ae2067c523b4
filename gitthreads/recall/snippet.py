"""Choosing the few words of a thread that show why it matched."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from re import Pattern

from gitthreads.index.words import fold, folded_lengths
from gitthreads.text import composed, one_line

Span = tuple[int, int]

_LENGTH = 140
_STARTS_TRIED = 20


def best_snippet(texts: list[str], patterns: list[Pattern[str]], preferred: int) -> tuple[int, str]:
    """The place of the text with the most terms, and a line from it. The first, if none has any.

    Among equals one of the first `preferred` wins, and then the one with its terms closest.
    """
    best, most = 0, (0, False, 0)
    for at, text in enumerate(texts):
        folded = fold(text)
        found = [pattern for pattern in patterns if pattern.search(folded)]
        if found and len(found) >= most[0]:
            merit = (len(found), at < preferred, -_spread(folded, found))
            if merit > most:
                best, most = at, merit
        if most == (len(patterns), True, 0):
            break
    return best, excerpt(texts[best], patterns)


def excerpt(text: str, patterns: list[Pattern[str]], length: int = _LENGTH) -> str:
    """The text on one line, cut to the part where the terms meet."""
    line = composed(" ".join(text.split()))
    if len(line) > length:
        line = _around(line, _spans_by_term(line, patterns), length)
    return one_line(line)


def _spread(folded: str, patterns: list[Pattern[str]]) -> int:
    """The fewest other words in a stretch that has all of these terms."""
    if len(patterns) == 1:
        return 0
    spans = sorted(
        (m.span(), at) for at, each in enumerate(patterns) for m in each.finditer(folded)
    )
    starts: dict[int, int] = {}
    stretches = []
    for (start, end), term in spans:
        starts[term] = start
        if len(starts) == len(patterns):
            stretches.append((end - min(starts.values()), end))
    length, end = min(stretches)
    return max(0, len(folded[end - length : end].split()) - len(patterns))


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


def _around(line: str, terms: list[list[Span]], length: int) -> str:
    before = length * 2 // 7

    def terms_near(anchor: int) -> int:
        reach = anchor + length - before
        return sum(bisect_left(spans, (anchor,)) < bisect_left(spans, (reach,)) for spans in terms)

    starts = sorted(start for spans in terms[:_STARTS_TRIED] for start, _ in spans[:_STARTS_TRIED])
    anchor = max(starts, key=terms_near, default=0)
    start = max(0, min(anchor - before, len(line) - length))
    end = start + length
    # Cut between words, in scripts that use spaces.
    if start:
        start = line.find(" ", start - 1, min(anchor, start + 20)) + 1 or start
    if end < len(line) and (space := line.rfind(" ", max(anchor, end - 20), end + 1)) > 0:
        end = space
    return "…" * (start > 0) + line[start:end] + "…" * (end < len(line))
