"""The comment on a markdown thread's Created line that holds its uid.

Plain git takes two files for one when half of their bytes are in equal lines, and two new threads
are mostly the same headings. The uid is long enough to outweigh those and a short context. Where a
longer shared context outweighs it, its place still forces a conflict: a first append or a close
changes the Status line just above.
"""

import re
from collections.abc import Sequence

from gitthreads.formats.markdown.head.fingerprint_comment import created_line
from gitthreads.formats.markdown.layout import Layout

_COMMENT = re.compile(r" ?<!-- uid ([0-9a-f]{16,128}) -->")


def uid_comment(uid: str) -> str:
    return f" <!-- uid {uid} -->"


def read_uids(layout: Layout) -> tuple[str, ...]:
    """From anywhere in the header, since a formatter may wrap the line."""
    return tuple(uid for at in _header(layout) for uid in _COMMENT.findall(layout.lines[at]))


def with_uids(layout: Layout, lines: list[str], uids: Sequence[str]) -> list[str]:
    """`lines` are the layout's, changed in place at most. The result has just these uids."""
    rows = [at for at in _header(layout) if _COMMENT.search(lines[at])]
    comments = "".join(map(uid_comment, uids))
    lines = list(lines)
    for at in rows:
        before, *rest = _COMMENT.split(lines[at])
        lines[at] = before + (comments if before else comments.lstrip()) + "".join(rest[1::2])
        comments = ""
    if comments and (created := created_line(layout)) in _header(layout):
        lines[created or 0] += comments
    return lines


def _header(layout: Layout) -> range:
    return range(layout.front.end if layout.front else 0, layout.header_end)
