"""What checks look at: the lines that an edit, a branch or a commit adds, and what is run."""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from gitthreads.errors import FileError
from gitthreads.system.files import read_file
from gitthreads.system.shell_words import Command

_LARGEST_FILE = 8 << 20
_COMMENT = r"""(#|//|/\*|\(\*|--|[;%!]|\.\. |^\s*(\*|(?i:rem )))[^"'`]*$"""
# In Shift-JIS and its like, a character's second byte may be one of `@` to `~`.
_BEYOND_ASCII = r"[^\0-\x7f](.*[^\0-\x7f])?[@-~]*"
# The reason must have a word, and not only the end of the comment.
_EXCEPTION = r"gitthreads:allow[ \t:]+(\W*\w.*?)\s*(?:\*/\}?|-->|[#%]\}|%>)?\s*$"


class Line(NamedTuple):
    """`number` counts from 1, and is 0 where it is not known."""

    number: int
    text: str


class FileChange(NamedTuple):
    """`added` is numbered as the file is after the change, and `removed` as it was before.

    `only_new` puts in `moved` each line that came from elsewhere, with the files that lost it.
    """

    path: str
    added: list[Line]
    removed: list[Line]
    moved: Mapping[Line, set[str]] = {}


def text_of(location: str) -> str:
    """Empty for what is missing, binary, a link or too large."""
    with suppress(FileError):
        data = None if os.path.islink(location) else read_file(location, _LARGEST_FILE)
        if data and b"\0" not in data[:8000]:  # as git tells
            return data.decode("utf-8", "replace").removeprefix("\ufeff")
    return ""


def lines_of(text: str, first: int = 1) -> list[Line]:
    texts = re.split(r"\r?\n" if "\n" in text else "\r", text.removeprefix("\ufeff"))
    if not texts[-1]:
        texts.pop()
    return [Line(first and first + at, line) for at, line in enumerate(texts)]


def between(path: str, old: str, new: str, *, numbered: bool = True) -> FileChange:
    """In linear time, since a line that only changed its place is in neither list."""
    before, after = lines_of(old, numbered), lines_of(new, numbered)
    while before and after and before[-1].text == after[-1].text:
        before.pop(), after.pop()
    added = _besides(after, Counter(texts_of(before)))
    removed = _besides(before, Counter(texts_of(after)))
    return FileChange(path, added, removed)


def only_new(changes: list[FileChange], earlier: Sequence[FileChange] = ()) -> list[FileChange]:
    """Without lines that were indented, converted or moved, or that `earlier` changes took out."""
    changes = list(map(_without_converted, changes))
    spare = [Counter(texts_of(change.removed)) for change in changes]
    within = [_besides(change.added, own) for change, own in zip(changes, spare, strict=True)]
    anywhere = Counter(text for one in earlier for text in texts_of(one.removed))
    anywhere -= Counter(text for one in earlier for text in texts_of(one.added))
    for own in spare:
        anywhere.update(own)
    sources: dict[str, set[str]] = {}
    for change in (*changes, *earlier):
        for text in texts_of(change.removed):
            sources.setdefault(text, set()).add(change.path)
    found = []
    for change, added in zip(changes, within, strict=True):
        new = _besides(added, anywhere)
        moved = {line: sources[line.text.strip()] for line in sorted({*added} - {*new})}
        found.append(change._replace(added=new, moved={**change.moved, **moved}))
    return found


def _without_converted(change: FileChange) -> FileChange:
    """Where only one side is UTF-8, lines are compared by their ASCII."""
    was, now = ("\ufffd" in "".join(texts_of(side)) for side in (change.removed, change.added))
    if was == now:
        return change

    def ascii_of(text: str) -> str:
        return re.sub(_BEYOND_ASCII, "\ufffd", text.strip())

    old = Counter(ascii_of(line.text) for line in change.removed if not line.text.isascii())
    return change._replace(added=_besides(change.added, old, ascii_of))


def exception_in(line: str) -> str | None:
    """The reason after `gitthreads:allow`, in a comment of any usual kind."""
    start = line.find("gitthreads:allow")
    is_comment = start >= 0 and re.search(_COMMENT, line[max(start - 300, 0) : start])
    found = is_comment and re.match(_EXCEPTION, line[start : start + 300])
    return found[1] if found else None


def texts_of(lines: Iterable[Line]) -> Iterator[str]:
    return (line.text.strip() for line in lines)


def _besides(
    lines: list[Line], spare: Counter[str], key: Callable[[str], str] = str.strip
) -> list[Line]:
    """Each line that is left out uses up one of `spare`."""
    kept = []
    for line in lines:
        if spare[text := key(line.text)] > 0:
            spare[text] -= 1
        else:
            kept.append(line)
    return kept


class Work(NamedTuple):
    """Each check ignores the parts that are not its business."""

    # After `only_new`.
    changes: Sequence[FileChange] = ()
    # What an agent is about to run, and the files that it is about to write by hand.
    commands: Sequence[Command] = ()
    written: Sequence[str] = ()
    # Every path that the branch changes, if a whole branch is judged.
    branch: Collection[str] | None = None


class Breach(NamedTuple):
    """`text` is the line or the command. A command has no `path`."""

    path: str = ""
    line: int = 0
    text: str = ""
