"""Changing a thread's title and tags."""

from collections.abc import Iterable

from gitthreads.errors import Note, UsageError
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Edit
from gitthreads.model import FORMER_TITLE, Entry, Thread, short_hash
from gitthreads.text import joined_lines, one_line
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.validation import clean_tags, clean_text
from gitthreads.threads.write.writer import Writer, writer_for


def edit_thread(
    store: ThreadStore,
    ref: str,
    *,
    title: str | None = None,
    tags: Iterable[str] = (),
    untags: Iterable[str] = (),
    author: str | None = None,
    commit: bool | None = None,
) -> Thread:
    """Change a thread's title, add `tags` and remove `untags`. Its id stays."""
    writer = writer_for(store, author, commit)
    new_title = None if title is None else joined_lines(clean_text(title, "the title"))
    adding, removing = clean_tags(tags), {tag.casefold(): tag for tag in clean_tags(untags)}
    if new_title is None and not adding and not removing:
        raise UsageError("nothing to change", hint="give --title, --tag or --untag")
    if both := next((tag for tag in adding if tag.casefold() in removing), None):
        raise UsageError(f"the tag {both!r} cannot be both added and removed")
    edits = []

    def plan(document: Document) -> Edit | None:
        thread = document.thread
        has = {tag.casefold() for tag in thread.tags}
        for tag in (removing[name] for name in removing if name not in has):
            writer.notify(f"{thread.id} has no tag {tag!r}")
        edit = Edit(
            None,
            tags=[tag for tag in adding if tag.casefold() not in has],
            untags=[tag for tag in thread.tags if tag.casefold() in removing],
        )
        if new_title not in (None, thread.title):
            text = f'Retitled: it was "{one_line(thread.title, 200)}".'
            edit.entry, edit.title = title_note(writer, thread, text), new_title
        if not (edit.entry or edit.tags or edit.untags):
            writer.notify(Note("nothing changed"))
            return None
        edits.append(edit)
        return edit

    threads = writer.change([ref], plan)
    if edits:
        writer.finish("edit", threads)
    return threads[0]


def title_note(writer: Writer, before: Thread, text: str) -> Entry:
    """Lets a merge tell that this is the thread that had the old title."""
    marks = {"edited": "title", FORMER_TITLE: short_hash(before.title)}
    return writer.entry(before, "note", text, **marks)
