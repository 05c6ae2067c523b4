"""The links between a thread that was closed as a duplicate and the one that survives."""

from collections.abc import Iterable

from gitthreads.knowledge.statement import Statement
from gitthreads.model import Thread, standing_resolutions

DUPLICATE_OF = "duplicate_of"  # on the duplicate's resolution
DUPLICATE = "duplicate"  # on a note in the survivor


def duplicates_of(statements: Iterable[Statement]) -> list[str]:
    """The ids of the threads that were closed in favour of this one, and not reopened."""
    return list(dict.fromkeys(note.attributes[DUPLICATE] for note in duplicate_notes(statements)))


def survivor_of(thread: Thread) -> str | None:
    """The id of the thread that this one was closed in favour of."""
    last = [] if thread.active else standing_resolutions(thread.entries)[-1:]
    name = last[0].attributes.get(DUPLICATE_OF) if last else None
    return name if isinstance(name, str) else None


def duplicate_notes(statements: Iterable[Statement]) -> list[Statement]:
    return [s for s in statements if s.stands and isinstance(s.attributes.get(DUPLICATE), str)]
