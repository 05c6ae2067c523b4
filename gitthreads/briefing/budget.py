"""Fitting a briefing into a number of characters, cutting only between its items."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from gitthreads.briefing.brief import Brief, command_name
from gitthreads.knowledge.statement import Statement

_Line = TypeVar("_Line")


@dataclass(eq=False)
class Line:
    """A line that may be shown under `place`, which is a section's name or a thread's path."""

    place: str
    kind: str
    text: str
    brief: Brief | None = None
    statement: Statement | None = None


def lines_of(
    brief: Brief, kind: str, statements: list[Statement], limit: int, place: str = ""
) -> list[Line]:
    """A step or a question ends in its id."""
    lines = []
    for one in statements:
        name = command_name(one)
        text = brief.say(one, limit) + f" (id {name})" * bool(name)
        lines.append(Line(place or brief.thread.path, kind, text, brief, one))
    return lines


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
        first.setdefault(line.statement.words if line.statement else line, line)
    return list(first.values())
