"""When `edit` gave the two sides different titles, the later one wins."""

from collections.abc import Callable

from gitthreads import times
from gitthreads.branches.identity import titles
from gitthreads.formats.document import Document, Edit
from gitthreads.model import FORMER_TITLE, short_hash


def with_latest_title(
    base: Document | None, ours: Document, theirs: Document, parse: Callable[[bytes], Document]
) -> tuple[Document, Document]:
    """The sides with one title, unless one was typed by hand: that stays a conflict."""
    title, other_title = ours.thread.title, theirs.thread.title
    if title == other_title or (base and base.thread.title in (title, other_title)):
        return ours, theirs
    known = set(base.entries if base else ())

    def last_edit(side: Document, other: Document) -> tuple[float, str] | None:
        own = set(side.entries) - known - set(other.entries)
        moments = [times.instant(one.timestamp) for one in own if FORMER_TITLE in one.attributes]
        # The title breaks a tie, so that every clone chooses alike.
        return (max(moments), side.thread.title) if moments else None

    def gives_way(side: Document, other: Document) -> bool:
        mine, others = last_edit(side, other), last_edit(other, side)
        if mine and others:
            return mine < others
        return bool(others) and short_hash(side.thread.title) in titles(other.thread)

    if gives_way(ours, theirs):
        return parse(ours.apply(Edit(None, title=other_title))), theirs
    if gives_way(theirs, ours):
        return ours, parse(theirs.apply(Edit(None, title=title)))
    return ours, theirs
