"""The entries, tags and status that a merged thread must have, in either format."""

from collections import Counter

from gitthreads import times
from gitthreads.branches.identity import written_entries
from gitthreads.branches.merge.same_title import merged_uids
from gitthreads.branches.merge.three_way import changed, disagree, merge_order, numbered
from gitthreads.formats.traits import traits_of
from gitthreads.model import CLOSING_FIELDS, Entry, Status, Thread, standing_resolutions

_PROGRESS = list(Status)


class MergedState:
    def __init__(self, base: Thread | None, ours: Thread, theirs: Thread) -> None:
        self._base, self._sides = base, (ours, theirs)
        keys = [numbered(written_entries(thread)) for thread in (base, ours, theirs)]
        self.entry_keys = merge_order(*keys, precedes=self._precedes)
        self.entries = [entry for entry, _ in self.entry_keys]
        self.tags = merge_order(base.tags if base else (), ours.tags, theirs.tags)
        self.uids = merged_uids(base, ours, theirs)
        standing = standing_resolutions(self.entries)
        self.resolution = standing[-1] if standing else None
        self.status = self._status(standing)
        # The side whose resolution wins. The closing time and reason come from it.
        self.closing_side = max(
            self._sides,
            key=lambda side: (
                not side.active,
                standing_resolutions(side.entries)[-1:] == standing[-1:],
                base is None or _closing(side) != _closing(base),
            ),
        )

    def wait_fields(self) -> dict[str, str | None]:
        """The fields of the wait that cannot merge one by one, with their merged values."""
        fields: dict[str, str | None] = {}
        if len({_closing(thread) for thread in (self._base, *self._sides) if thread}) > 1:
            values = _closing(self.closing_side if self.status == Status.RESOLVED else None)
            fields |= zip(CLOSING_FIELDS, values, strict=True)
        base, ours, theirs = (thread and thread.wait for thread in (self._base, *self._sides))
        if ours and theirs and ours.deadline and theirs.deadline:
            before = base.expected_by if base else None
            if disagree(before, ours.expected_by, theirs.expected_by):
                later = ours if ours.deadline > theirs.deadline else theirs
                fields["expected_by"] = later.expected_by
        return fields

    def edited_on_both_sides(self) -> Entry | None:
        """An entry that the sides redacted differently. Keeping both would undo the redactions."""
        before = set(written_entries(self._base))
        ours, theirs = (set(written_entries(side)) for side in self._sides)
        if gone := before - ours - theirs:
            rewritten = set(map(_entry_header, ours - before - theirs))
            rewritten &= set(map(_entry_header, theirs - before - ours))
            return next((entry for entry in gone if _entry_header(entry) in rewritten), None)
        return None

    def matches(self, merged: Thread) -> bool:
        predicates = [_predicate(thread) for thread in (self._base, *self._sides)]
        return (
            Counter(written_entries(merged)) == Counter(self.entries)
            and set(merged.tags) == set(self.tags)
            and merged.active == (self.status != Status.RESOLVED)
            and not disagree(*predicates)
            and _predicate(merged) == changed(*predicates)
        )

    def _precedes(self, ours: tuple[Entry, int], theirs: tuple[Entry, int]) -> bool:
        one_is_first = (ours[0].number == 1) != (theirs[0].number == 1)
        if one_is_first and traits_of(self._sides[0]).context_is_first_entry:
            return ours[0].number == 1
        return is_earlier(ours[0], theirs[0])

    def _status(self, standing: list[Entry]) -> Status:
        base, sides = self._base, self._sides
        # A thread reopened by hand, or whose reopened resolution was redacted, stays open.
        stayed_open = base is not None and all(thread.active for thread in (base, *sides))
        if standing and not stayed_open:
            return Status.RESOLVED
        before = base and _status_before_closing(base)
        ours, theirs = map(_status_before_closing, sides)
        if disagree(before, ours, theirs):
            return max(ours, theirs, key=_PROGRESS.index)
        status = theirs if ours == before else ours
        if status == Status.OPEN and Status.IN_PROGRESS in (ours, theirs):
            unstarted = sides[0] if ours == Status.OPEN else sides[1]
            if not set(self.entries) <= set(unstarted.entries):
                return Status.IN_PROGRESS
        return status


def is_earlier(one: Entry, other: Entry) -> bool:
    """Time order. Ties are broken by content, so that every clone gets the same order."""
    ranks = [(times.instant(entry.timestamp), entry.content, entry.id) for entry in (one, other)]
    return ranks[0] <= ranks[1]


def _entry_header(entry: Entry) -> tuple[str | None, ...]:
    return entry.timestamp, entry.author, entry.type


def _status_before_closing(thread: Thread) -> Status:
    """The status that the thread would have without its resolution entries."""
    if thread.active or not standing_resolutions(thread.entries):
        return thread.status
    return traits_of(thread).status_after_append


def _closing(thread: Thread | None) -> tuple[str | None, ...]:
    return tuple(getattr(thread and thread.wait, name, None) for name in CLOSING_FIELDS)


def _predicate(thread: Thread | None) -> str | None:
    return thread.wait.predicate if thread and thread.wait else None
