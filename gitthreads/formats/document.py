"""What every thread format offers: a parsed file, and the changes that can be spliced into it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha512
from typing import TYPE_CHECKING

from gitthreads.errors import FileError
from gitthreads.formats.edit import Batch, Edit
from gitthreads.formats.encoding import Source
from gitthreads.model import Entry, Status, Summary, Thread, Wait

if TYPE_CHECKING:  # most repositories have no fragments, and need not load their code
    from gitthreads.formats.fragments.change import Change


@dataclass
class Draft:
    """A thread about to be opened."""

    title: str
    timestamp: str
    author: str
    context: str = ""
    tags: Sequence[str] = ()
    wait: Wait | None = None
    # For the first entry, in a format that has one.
    attributes: dict[str, str] = field(default_factory=dict)

    def uid(self, thread_id: str) -> str:
        """What tells this thread from all others, even those of the same day and words."""
        opening = (thread_id, self.timestamp, self.author, self.title, self.context)
        return sha512(ascii(opening).encode()).hexdigest()


class Document:
    """A parsed thread file."""

    source: Source
    summary: Summary
    entries: tuple[Entry, ...]
    # The keys of the front matter, or of the JSON object.
    values: Mapping[str, object]
    # Whether the file repeats the id that its name gives it.
    states_id = False
    # Where fragments were applied: the file without them, and those that were and were not.
    unfolded: Document | None = None
    changes: Sequence[Change] = ()
    skipped: Sequence[FileError] = ()

    @cached_property
    def thread(self) -> Thread:
        """Built on demand: a listing of ten thousand threads needs only their summaries."""
        return self._build_thread()

    @property
    def uids(self) -> tuple[str, ...]:
        """`Thread.uids`, without building the thread."""
        raise NotImplementedError

    @property
    def remarks(self) -> list[str]:
        """What its reader must know: a guessed encoding, and fragments that were left out."""
        return [f"{one}; {one.hint}" for one in (self.source.doubt, *self.skipped) if one]

    def moved_to(self, path: str, thread_id: str) -> Document:
        """The same bytes under another name, without parsing them again."""
        old, moved = self.summary, copy(self)
        moved.source = self.source._replace(path=path)
        # A file with no title is called by its name, and its own id is not one of its references.
        if old.id.endswith(old.title) or old.id in self.source.text or thread_id in old.references:
            moved.summary = self._summarise(path, thread_id)
        else:
            moved.summary = replace(old, id=thread_id, path=path)
        moved.thread = Thread(**vars(self.thread) | vars(moved.summary))
        return moved

    def _summarise(self, path: str, thread_id: str) -> Summary:
        raise NotImplementedError

    def _build_thread(self) -> Thread:
        raise NotImplementedError

    def question_id(self, number: int) -> str:
        """What an `answers` attribute calls the open question of that number, from 1."""
        raise NotImplementedError

    def apply(self, edit: Edit) -> bytes:
        """The file with the edit spliced in, and every other byte as it was."""
        new = [replace(edit.entry, number=0)] if edit.entry else []
        resolution = new[0] if new and edit.status == Status.RESOLVED else None
        reopens = any("reopens" in entry.attributes for entry in new)
        return self.apply_batch(Batch([*self.entries, *new], edit, resolution, reopens))

    def apply_batch(self, batch: Batch) -> bytes:
        """Like `apply`, in time that grows in step with the number of entries."""
        raise NotImplementedError

    def entry_line(self, entry: Entry) -> int | None:
        """The line on which an entry starts, from 1. None for a note typed by hand."""
        raise NotImplementedError

    def predicate_line(self) -> int | None:
        raise NotImplementedError

    def without_entries(self, indexes: Sequence[int]) -> bytes:
        """The file without these entries, counted from 0 and skipping notes typed by hand."""
        raise NotImplementedError

    def rewritten(self, change: Callable[[str], str], entries: Mapping[int, Entry]) -> bytes:
        """The file with these entries replaced, by number, and `change` made to all other text."""
        raise NotImplementedError

    def with_id(self, thread_id: str) -> bytes:
        """The file as it should be under another name."""
        return self.source.data

    def with_fingerprint(self, fingerprint: str) -> bytes:
        """The file, marked so that plain git cannot apply another thread's append to it."""
        return self.source.data

    def restored(self) -> bytes | None:
        """The file with a formatter's damage undone, if it has any."""
        return None

    def heading_texts(self) -> list[str]:
        """Every heading but the title."""
        return []

    def overruled_status(self) -> tuple[int, Status] | None:
        """The line and value of a second status that contradicts the one that counts."""
        return None
