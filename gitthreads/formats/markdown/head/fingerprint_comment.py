"""The comment that marks which markdown thread kept an id that two threads had.

When two threads claim one id, one is renamed. Plain git would still apply an append meant for the
renamed thread to the file that stayed, if the nearby lines match. An append changes a line next to
the Created line (or follows an entry, which differs anyway), so the comment makes that a conflict.
Threads created on different days need no comment: their Created lines already differ.
"""

import re

from gitthreads.formats.markdown.layout import CREATED, Layout, front_keys
from gitthreads.formats.markdown.lines import Lines

_COMMENT = re.compile(r"( <!-- thread [0-9a-f]{7} -->| # thread [0-9a-f]{7})?\Z")


def created_line(layout: Layout) -> int | None:
    keys = front_keys(CREATED)
    for at in range(layout.front.start, layout.front.end) if layout.front else ():
        key, _, value = layout.lines[at].partition(": ")
        if key.lower() in keys and value.strip():
            return at
    return next((layout.labels[name].at for name in CREATED if name in layout.labels), None)


def comment_in(layout: Layout) -> str:
    at = created_line(layout)
    found = None if at is None else _COMMENT.search(layout.lines[at])
    return found[0] if found else ""


def add_comment(layout: Layout, fingerprint: str) -> bytes:
    lines = Lines(layout.source)
    if (at := created_line(layout)) is not None:
        in_front = layout.front and at < layout.front.end
        comment = f" # thread {fingerprint}" if in_front else f" <!-- thread {fingerprint} -->"
        lines.replace(at, at + 1, [with_comment(layout, comment)[at]])
    return lines.encode()


def with_comment(layout: Layout, comment: str) -> list[str]:
    """The layout's lines, with the comment in place of any that it has."""
    lines = list(layout.lines)
    if comment and (at := created_line(layout)) is not None:
        lines[at] = lines[at].removesuffix(comment_in(layout)) + comment
    return lines
