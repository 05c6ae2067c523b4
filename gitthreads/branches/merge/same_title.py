"""Two markdown threads that were opened apart, with one id and title on one day, become one."""

from gitthreads import times
from gitthreads.branches.identity import have_different_uids, written_entries
from gitthreads.branches.merge.three_way import survivors
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Edit
from gitthreads.formats.traits import traits_of
from gitthreads.model import CLOSING_FIELDS, Entry, Status, Thread, standing_resolutions

UNITED = "two threads with this title were opened apart, and are now one"
KEPT_OPEN = "it stays open, since only one of the two threads in it was closed"


def merged_uids(base: Thread | None, ours: Thread, theirs: Thread) -> list[str]:
    if base is None or any(have_different_uids(base, side) for side in (ours, theirs)):
        return sorted({*ours.uids, *theirs.uids})
    return sorted(survivors(base.uids, ours.uids, theirs.uids))


def were_opened_apart(base: Thread | None, ours: Thread, theirs: Thread) -> bool:
    if traits_of(ours).ids_are_numbered:
        return False
    if ours.uids and theirs.uids:
        return have_different_uids(ours, theirs)
    # Without uids, only the entries can tell them from two copies that a squash left.
    left, right = set(written_entries(ours)), set(written_entries(theirs))
    unrelated = ours.uids != theirs.uids or bool(left and right)
    return base is None and unrelated and left.isdisjoint(right)


def hides_open_work(base: Thread | None, closed: Thread, other: Thread) -> bool:
    """Whether `closed` was closed without sight of a thread that is active in `other`."""
    if closed.active or not other.active or traits_of(closed).ids_are_numbered:
        return False
    unseen = set(merged_uids(base, closed, other)) - set(closed.uids)
    return bool(unseen) or were_opened_apart(base, closed, other)


def reopened(document: Document) -> bytes:
    """The note depends only on the thread, so that every clone writes the same one."""
    thread = document.thread
    standing = standing_resolutions(thread.entries)
    note = Entry(
        timestamp=thread.last_activity or times.format_timestamp(times.now()),
        author="gitthreads",
        type="note",
        content=f"Reopened in a merge: {KEPT_OPEN}.",
        attributes={"reopens": " ".join(entry.id for entry in standing)} if standing else {},
    )
    fields = dict.fromkeys(CLOSING_FIELDS) if thread.wait else {}
    return document.apply(Edit(note, status=Status.IN_PROGRESS, fields=fields))
