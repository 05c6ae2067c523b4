"""Fitting a briefing into a number of characters, cutting only between its items."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    from gitthreads.briefing.brief import Brief, Point

    _Line = TypeVar("_Line")


class Line:
    """A line that may be shown under `place`, which is a section's name or a thread's path."""

    def __init__(
        self, place: str, kind: str, text: str, of: Brief | None = None, point: Point | None = None
    ) -> None:
        self.place = place
        self.kind = kind
        self.text = text
        self.brief = of
        self.point = point


def most_that_fit(lines: list[_Line], fits: Callable[[list[_Line]], bool]) -> list[_Line]:
    """The longest start of the lines that fits. One too long to fit by itself is passed over."""
    if fits(lines):  # the count of what is left out takes room too
        return lines
    while True:
        count = bisect_left(range(len(lines)), True, key=lambda at: not fits(lines[: at + 1]))
        if count == len(lines) or fits([lines[count]]) or not fits([]):
            return lines[:count]
        lines = [*lines[:count], *lines[count + 1 :]]


def once_each(lines: list[Line]) -> list[Line]:
    """Without the later lines that say what an earlier one does, even in another thread."""
    first: dict[object, Line] = {}
    for line in lines:
        first.setdefault(line.point.key if line.point else line, line)
    return list(first.values())
