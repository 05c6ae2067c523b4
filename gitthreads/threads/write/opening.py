"""Starting a thread."""

from collections.abc import Iterable

from gitthreads import times
from gitthreads.formats.document import Draft
from gitthreads.model import Thread
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.validation import clean_tags, clean_text
from gitthreads.threads.write.writer import writer_for


def open_thread(
    store: ThreadStore,
    title: str,
    *,
    context: str = "",
    tags: Iterable[str] = (),
    id: str | None = None,
    format: str | None = None,
    author: str | None = None,
    commit: bool | None = None,
) -> Thread:
    """Start a thread. `format` is "markdown" or "json"."""
    writer = writer_for(store, author, commit)
    draft = Draft(
        clean_text(title, "the title"),
        timestamp=times.format_timestamp(times.now()),
        author=writer.author,
        context=clean_text(context, "the context", required=False),
        tags=clean_tags(tags),
    )
    thread = writer.create(draft, kt=writer.uses_kt(format, id), thread_id=id)
    writer.finish("open", [thread])
    return thread
