"""The comment that marks which markdown thread kept an id that two threads had.

Plain git applies an append to whichever thread is at the path, if the nearby lines match. The
comment goes on the Created line, beside the lines that an append changes, so that an append meant
for the renamed thread conflicts. Threads created on different days already differ on that line.
"""

import re

from gitthreads.formats.markdown.document import MarkdownDocument
from gitthreads.formats.markdown.layout import CREATED, front_keys
from gitthreads.model import Thread, short_hash

_COMMENT = re.compile(r"( <!-- thread [0-9a-f]{7} -->| # thread [0-9a-f]{7})?\Z")


def fingerprint(thread: Thread) -> str:
    first = thread.entries[0].id if thread.format == "kt" and thread.entries else ""
    return short_hash(f"{thread.created} {thread.title}{first}")


def created_row(document: MarkdownDocument) -> int | None:
    keys = front_keys(CREATED)
    for at in range(document.front.start, document.front.end) if document.front else ():
        key, _, value = document.lines[at].partition(": ")
        if key.lower() in keys and value.strip():
            return at
    return next((document.labels[name].at for name in CREATED if name in document.labels), None)


def comment_in(document: MarkdownDocument) -> str:
    at = created_row(document)
    found = None if at is None else _COMMENT.search(document.lines[at])
    return found[0] if found else ""


def new_comment(document: MarkdownDocument) -> str:
    in_front = document.front and (created_row(document) or 0) < document.front.end
    words = f"thread {fingerprint(document.thread)}"
    return f" # {words}" if in_front else f" <!-- {words} -->"


def with_comment(document: MarkdownDocument, comment: str) -> list[str]:
    """The document's lines, with the comment in place of any that it has."""
    lines = list(document.lines)
    if comment and (at := created_row(document)) is not None:
        lines[at] = lines[at].removesuffix(comment_in(document)) + comment
    return lines
