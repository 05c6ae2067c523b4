"""The link between a thread that was closed as a duplicate and the one that survives."""

from __future__ import annotations

from gitthreads.errors import ThreadError
from gitthreads.formats.document import Edit
from gitthreads.formats.traits import traits_of
from gitthreads.model import Entry, Thread, corrections, standing_resolutions
from gitthreads.secrets import mask
from gitthreads.text import one_line, shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.threads.write.writer import Writer

DUPLICATE_OF = "duplicate_of"  # on the duplicate's resolution
DUPLICATE = "duplicate"  # on a note in the survivor


def duplicates_of(thread: Thread) -> list[str]:
    """The ids of the threads that were closed in favour of this one, and not reopened."""
    ids = (name for note in _notes(thread) for name in _named(note))
    return list(dict.fromkeys(ids))


def survivor_of(thread: Thread) -> str | None:
    """The id of the thread that this one was closed in favour of."""
    last = [] if thread.active else standing_resolutions(thread.entries)[-1:]
    name = last[0].attributes.get(DUPLICATE_OF) if last else None
    return name if isinstance(name, str) else None


def check_survivor(survivor: Thread, duplicate: Thread) -> None:
    if duplicate.path == survivor.path:
        raise ThreadError(f"{survivor.id} cannot be its own duplicate", hint="name another thread")
    if other := survivor_of(survivor):
        hint = f"use `--duplicate-of {shell_word(other)}`"
        raise ThreadError(f"{survivor.id} was itself closed as a duplicate of {other}", hint=hint)


def link_edit(writer: Writer, survivor: Thread, duplicate: Thread) -> Edit:
    title = one_line(mask(duplicate.title), 200)
    text = f'{reference_to(duplicate)} ("{title}") was closed as a duplicate of this thread.'
    return Edit(writer.entry(survivor, "note", text, **{DUPLICATE: duplicate.id}))


def unlink_edit(writer: Writer, survivor: Thread, reopened: Thread) -> Edit | None:
    notes = " ".join(note.id for note in _notes(survivor) if reopened.id in _named(note))
    text = f"{reference_to(reopened)} was reopened, and is no longer a duplicate of this thread."
    return Edit(writer.entry(survivor, "note", text, corrects=notes)) if notes else None


def reference_to(thread: Thread) -> str:
    """The id in the form that `list --ref` finds."""
    return thread.id if traits_of(thread).ids_are_numbered else f"[[{thread.id}]]"


def _notes(thread: Thread) -> list[Entry]:
    notes = [entry for entry in thread.entries if _named(entry)]
    corrected = corrections(thread) if notes else {}
    return [note for note in notes if note.id not in corrected]


def _named(note: Entry) -> list[str]:
    name = note.attributes.get(DUPLICATE)
    return [name] if isinstance(name, str) else []
