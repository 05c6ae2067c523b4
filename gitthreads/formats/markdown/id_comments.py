"""The comments on a markdown thread's Created line, which stop plain git from mixing up threads.

`uid` is in every thread that gitthreads opens. git takes two files for one when half of their bytes
are in equal lines, and two new threads are mostly the same headings. The uid is long enough to
outweigh those and a short context. Past that, its place still forces a conflict: a first append or
a close changes the Status line just above.

`thread` holds a fingerprint. It marks a thread with no uid that kept an id which two threads of one
day had. Without it, git would apply an append meant for the renamed thread to the one that stayed.
"""

import re
from collections.abc import Sequence

from gitthreads.formats.lines import Lines
from gitthreads.formats.markdown.layout import CREATED, Layout, front_keys

_UID = re.compile(r" ?<!-- uid ([0-9a-f]{16,128}) -->")
_FINGERPRINT = r" <!-- thread [0-9a-f]{7} -->\Z| # thread [0-9a-f]{7}\Z"


def uid_comment(uid: str) -> str:
    return f" <!-- uid {uid} -->"


def read_uids(layout: Layout) -> tuple[str, ...]:
    """From anywhere in the header, since a formatter may wrap the line."""
    rows = _header(layout)
    return tuple(_UID.findall("\n".join(layout.lines[rows.start : rows.stop])))


def with_uids(layout: Layout, lines: list[str], uids: Sequence[str]) -> list[str]:
    """`lines` are the layout's, changed in place at most. The result has just these uids."""
    rows = [at for at in _header(layout) if _UID.search(lines[at])]
    comments = "".join(map(uid_comment, uids))
    lines = list(lines)
    for at in rows:
        before, *rest = _UID.split(lines[at])
        lines[at] = before + (comments if before else comments.lstrip()) + "".join(rest[1::2])
        comments = ""
    if comments and (created := created_line(layout)) in _header(layout):
        lines[created or 0] += comments
    return lines


def _header(layout: Layout) -> range:
    return range(layout.front.end if layout.front else 0, layout.header_end)


def created_line(layout: Layout) -> int | None:
    keys = front_keys(CREATED)
    for at in range(layout.front.start, layout.front.end) if layout.front else ():
        key, _, value = layout.lines[at].partition(": ")
        if key.lower() in keys and value.strip():
            return at
    return next((layout.labels[name].at for name in CREATED if name in layout.labels), None)


def comment_in(layout: Layout) -> str:
    at = created_line(layout)
    found = None if at is None else re.search(_FINGERPRINT, layout.lines[at])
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
