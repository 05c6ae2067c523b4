"""Linking a thread that is closed as a duplicate to the one that survives."""

from gitthreads.errors import ThreadError
from gitthreads.formats.edit import Edit
from gitthreads.formats.traits import traits_of
from gitthreads.knowledge.duplicates import DUPLICATE, duplicate_notes, survivor_of
from gitthreads.knowledge.sharing import may_be_shared
from gitthreads.knowledge.standing import statements_of
from gitthreads.model import Thread
from gitthreads.text import one_line, shell_word
from gitthreads.threads.write.writer import Writer


def check_survivor(survivor: Thread, duplicate: Thread) -> None:
    if duplicate.path == survivor.path:
        raise ThreadError(f"{survivor.id} cannot be its own duplicate", hint="name another thread")
    if may_be_shared(duplicate) and not may_be_shared(survivor):
        cause = f"{survivor.id} is {survivor.store}, so a shared thread cannot name it"
        raise ThreadError(cause, hint="close it with a --resolution")
    if other := survivor_of(survivor):
        hint = f"use `--duplicate-of {shell_word(other)}`"
        raise ThreadError(f"{survivor.id} was itself closed as a duplicate of {other}", hint=hint)


def link_edit(writer: Writer, survivor: Thread, duplicate: Thread) -> Edit:
    title = one_line(duplicate.title, 200)
    text = f'{reference_to(duplicate)} ("{title}") was closed as a duplicate of this thread.'
    return Edit(writer.entry(survivor, "note", text, **{DUPLICATE: duplicate.id}))


def unlink_edit(writer: Writer, survivor: Thread, reopened: Thread) -> Edit | None:
    links = duplicate_notes(statements_of(survivor))
    notes = " ".join(note.id for note in links if note.attributes[DUPLICATE] == reopened.id)
    text = f"{reference_to(reopened)} was reopened, and is no longer a duplicate of this thread."
    return Edit(writer.entry(survivor, "note", text, corrects=notes)) if notes else None


def reference_to(thread: Thread) -> str:
    """The id in the form that `list --ref` finds."""
    return thread.id if traits_of(thread).ids_are_numbered else f"[[{thread.id}]]"
