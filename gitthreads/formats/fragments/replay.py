"""Combining a thread's fragments into one batch of changes, by the rules of the merge."""

from collections.abc import Sequence
from functools import cached_property

from gitthreads import times
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Batch, Edit
from gitthreads.formats.fragments.change import Change
from gitthreads.formats.links import FORMER_IDS, linked, without_layout
from gitthreads.formats.traits import traits_of
from gitthreads.model import CLOSING_FIELDS, FORMER_TITLE, Entry, Status, standing_resolutions

# The key under which a thread lists its folded fragments that had no entry.
FOLDED = "folded"
_MARKS_KEPT = 1000  # front matter has a size limit


class Held:
    """Tells whether a thread has a change already, as it has when a fragment comes back."""

    def __init__(self, document: Document) -> None:
        self.marks = str(document.values.get(FOLDED) or "").split()
        self._entries = document.entries
        self._by_time: dict[str | None, list[Entry]] = {}
        self._by_words: dict[object, int] = {}
        for entry in document.entries:
            self._by_time.setdefault(entry.timestamp, []).append(entry)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name: one.number for one in self._entries for name in _ids(one)}

    def __contains__(self, change: Change) -> bool:
        return bool(self.number_of(change)) or change.fragment.mark in self.marks

    def number_of(self, change: Change) -> int | None:
        """The thread's copy of its entry, even if that was since redacted or reformatted."""
        if (entry := change.edit.entry) is None or entry.timestamp not in self._by_time:
            return None
        if same := [self._numbers[name] for name in _ids(entry) if name in self._numbers]:
            return min(same)
        unread = self._by_time[entry.timestamp]
        self._by_words |= {without_layout(one): one.number for one in unread}
        unread.clear()
        alike = self._by_words.get(without_layout(entry), 0)
        # One that the writer saw is another entry, however alike the two read.
        return alike if alike > self._numbers.get(change.after, 0) else None


def pending(document: Document, changes: Sequence[Change]) -> list[Change]:
    """The changes that the thread lacks, in order. Of two with the same entry, the first."""
    held, found = Held(document), dict[object, Change]()
    for change in sorted(changes, key=lambda change: change.fragment.id):
        if change not in held:
            found.setdefault(change.edit.entry or change.fragment.mark, change)
    return list(found.values())


def batch_of(document: Document, changes: Sequence[Change]) -> Batch:
    """`changes` are pending ones."""
    state = _State(document, changes)
    tags, untags = state.tags()
    title, status = state.title(), state.status
    edit = Edit(None, status=status, tags=tags, untags=untags, fields=state.fields(), title=title)
    standing = standing_resolutions(state.entries) if status == Status.RESOLVED else []
    is_reopened = any(change.reopens for change in changes)
    return Batch(state.entries, edit, standing[-1] if standing else None, is_reopened)


class _State:
    def __init__(self, document: Document, changes: Sequence[Change]) -> None:
        self._document, self._thread, self._changes = document, document.summary, changes

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        """Each new entry comes after all that its writer saw, and otherwise in time order."""
        entries = list(self._document.entries)
        first = int(traits_of(self._thread).context_is_first_entry)
        for change in self._changes:
            if entry := change.edit.entry:
                at = len(entries)
                while at > first and _may_follow(entries[at - 1], entry, change.after):
                    at -= 1
                entries.insert(at, entry)
        return linked(entries)

    @cached_property
    def status(self) -> Status | None:
        """None if it stays as it is. An append that crossed a close does not undo it."""
        statuses = {change.edit.status for change in self._changes}
        if Status.RESOLVED in statuses or any(change.reopens for change in self._changes):
            return Status.RESOLVED if standing_resolutions(self.entries) else Status.IN_PROGRESS
        starts = Status.IN_PROGRESS in statuses and self._thread.status == Status.OPEN
        return Status.IN_PROGRESS if starts else None

    def tags(self) -> tuple[list[str], list[str]]:
        """Those to add, and those to remove first."""
        kept, added = dict.fromkeys(self._thread.tags), dict[str, None]()
        for change in self._changes:
            for tag in change.edit.untags:
                kept.pop(tag, None)
                added.pop(tag, None)
            added |= {tag: None for tag in change.edit.tags if tag not in kept}
        return list(added), [tag for tag in self._thread.tags if tag not in kept]

    def title(self) -> str | None:
        """The last edit wins, which may be one that is folded already."""
        titles = {one.edit.entry: one.edit.title for one in self._changes if one.edit.title}
        edits = [entry for entry in self.entries if titles and FORMER_TITLE in entry.attributes]
        title = titles.get(edits[-1]) if edits else None
        return None if title == self._thread.title else title

    def fields(self) -> dict[str, str | None]:
        fields: dict[str, str | None] = {}
        if wait := self._thread.wait:
            due = wait.expected_by
            for change in self._changes:
                if wanted := change.edit.fields.get("expected_by"):
                    # Of two snoozes that did not see each other, the later deadline holds.
                    is_later = times.instant(wanted) > times.instant(due)
                    due = wanted if change.was_due == (due or "") or is_later else due
            fields |= {"expected_by": due} if due != wait.expected_by else {}
            fields |= self._closing_fields()
        if marks := [one.fragment.mark for one in self._changes if one.edit.entry is None]:
            fields[FOLDED] = " ".join([*Held(self._document).marks, *marks][-_MARKS_KEPT:])
        return fields

    def _closing_fields(self) -> dict[str, str | None]:
        if self.status == Status.IN_PROGRESS and any(one.reopens for one in self._changes):
            return dict.fromkeys(CLOSING_FIELDS)
        if self.status != Status.RESOLVED:
            return {}
        last = standing_resolutions(self.entries)[-1]
        return next((one.edit.fields for one in self._changes if one.edit.entry == last), {})


def _may_follow(old: Entry, new: Entry, seen: str) -> bool:
    is_later = times.instant(old.timestamp) > times.instant(new.timestamp)
    return is_later and not old.prose and seen not in _ids(old)


def _ids(entry: Entry) -> set[str]:
    return {entry.id, *str(entry.attributes.get(FORMER_IDS, "")).split()}
