"""`FileChange`: the lines that an edit, a branch or a commit adds to one file, and removes."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from gitthreads.errors import FileError
from gitthreads.system.files import read_file

_LARGEST_FILE = 8 << 20
_COMMENT = r"""(#|//|/\*|\(\*|--|[;%!]|\.\. |^\s*(\*|(?i:rem )))[^"'`]*$"""
# The reason must have a word, and not only the end of the comment.
_EXCEPTION = r"gitthreads:allow[ \t:]+(\W*\w.*?)\s*(?:\*/\}?|-->|[#%]\}|%>)?\s*$"


class Line(NamedTuple):
    """`number` counts from 1, and is 0 where it is not known."""

    number: int
    text: str


class FileChange(NamedTuple):
    """`added` is numbered as the file is after the change, and `removed` as it was before."""

    path: str
    added: list[Line]
    removed: list[Line]


def text_of(location: str) -> str:
    """Empty for what is missing, binary, a link or too large."""
    with suppress(FileError):
        data = None if os.path.islink(location) else read_file(location, _LARGEST_FILE)
        if data and b"\0" not in data[:8000]:  # as git tells
            return data.decode("utf-8", "replace").removeprefix("\ufeff")
    return ""


def lines_of(text: str, first: int = 1) -> list[Line]:
    texts = (
        text.removeprefix("\ufeff").replace("\r\n", "\n").removesuffix("\n").split("\n")
        if text
        else []
    )
    return [Line(first and first + at, line) for at, line in enumerate(texts)]


def between(path: str, old: str, new: str, *, numbered: bool = True) -> FileChange:
    """In linear time, since a line that only changed its place is in neither list."""
    before, after = lines_of(old, numbered), lines_of(new, numbered)
    while before and after and before[-1].text == after[-1].text:
        before.pop(), after.pop()
    added = _besides(after, Counter(texts_of(before)))
    removed = _besides(before, Counter(texts_of(after)))
    return FileChange(path, added, removed)


def only_new(changes: list[FileChange], old: Iterable[str] = ()) -> list[FileChange]:
    """Without lines that were moved or indented, in a file or between files, or are in `old`."""
    spare = [Counter(texts_of(change.removed)) for change in changes]
    within = [_besides(change.added, own) for change, own in zip(changes, spare, strict=True)]
    anywhere = Counter(old)
    for own in spare:
        anywhere.update(own)
    return [
        change._replace(added=_besides(added, anywhere))
        for change, added in zip(changes, within, strict=True)
    ]


def exception_in(line: str) -> str | None:
    """The reason after `gitthreads:allow`, in a comment of any usual kind."""
    start = line.find("gitthreads:allow")
    is_comment = start >= 0 and re.search(_COMMENT, line[max(start - 300, 0) : start])
    found = is_comment and re.match(_EXCEPTION, line[start : start + 300])
    return found[1] if found else None


def texts_of(lines: Iterable[Line]) -> Iterator[str]:
    return (line.text.strip() for line in lines)


def _besides(lines: list[Line], spare: Counter[str]) -> list[Line]:
    """Each line that is left out uses up one of `spare`."""
    kept = []
    for line in lines:
        if spare[text := line.text.strip()] > 0:
            spare[text] -= 1
        else:
            kept.append(line)
    return kept
