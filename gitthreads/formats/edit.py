"""Changes to a thread, whatever its format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gitthreads.model import Entry, Status, Summary


@dataclass
class Edit:
    """One write: usually an entry, and what changes with it. A field set to None is removed."""

    entry: Entry | None
    status: Status | None = None
    tags: Sequence[str] = ()
    fields: dict[str, str | None] = field(default_factory=dict)
    title: str | None = None
    untags: Sequence[str] = ()
    learn: bool = False  # a fragment keeps this for the fold, which writes LEARNINGS.md


class Batch(NamedTuple):
    """Many writes as one. `entries` are all that the thread will have; the new have no number.

    `edit` has the other changes, and `resolution` is the one that stands if the status is set.
    """

    entries: Sequence[Entry]
    edit: Edit
    resolution: Entry | None
    reopens: bool

    def runs(self) -> Iterator[tuple[Entry | None, list[Entry]]]:
        """Each run of new entries, after the old entry that follows it, or None at the end."""
        run: list[Entry] = []
        for entry in (*self.entries, None):
            if entry and not entry.number:
                run.append(entry)
            elif run:
                yield entry, run
                run = []


def reads_back(
    edit: Edit, before: Summary, after: Summary, wanted: Sequence[Entry], found: Sequence[Entry]
) -> bool:
    """Whether a file that was parsed again has the edit, its old tags, and the `wanted` entries."""
    removed = set(edit.untags) - set(edit.tags)  # a batch may remove a tag and add it again
    return (
        [one for one in found if not one.prose] == [one for one in wanted if not one.prose]
        and {*before.tags, *edit.tags} - removed <= set(after.tags)
        and removed.isdisjoint(after.tags)
        and edit.title in (None, after.title)
        and (edit.status is None or after.active != (edit.status == "resolved"))
    )
