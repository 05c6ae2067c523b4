"""Starting a thread."""

from collections.abc import Iterable

from gitthreads import times
from gitthreads.config.keys import IS_JSON
from gitthreads.errors import ThreadError, UsageError
from gitthreads.formats.document import Draft
from gitthreads.model import Thread
from gitthreads.store import paths
from gitthreads.store.yours import require_repository
from gitthreads.text import PERSONAL, PRIVATE, shell_word
from gitthreads.threads.names import new_id
from gitthreads.threads.names.lookup import your_titles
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
    private: bool = False,
    personal: bool = False,
    author: str | None = None,
    commit: bool | None = None,
) -> Thread:
    """Start a thread. `format` is "markdown" or "json".

    A `private` one is kept outside the repository, and a `personal` one is seen in all of yours.
    """
    if private and personal:
        raise UsageError("a thread cannot be both private and personal")
    if not personal:
        require_repository(store.repository)
    writer = writer_for(store, author, commit)
    draft = Draft(
        clean_text(title, "the title"),
        timestamp=times.format_timestamp(times.now()),
        author=writer.author,
        context=clean_text(context, "the context", required=False),
        tags=clean_tags(tags),
    )
    name = new_id.slug_of(draft.title) if id is None else id
    if private or personal:
        is_markdown = format is None or IS_JSON.get(format) is False
        if not is_markdown or new_id.looks_like_kt(name) or "/" in name:
            hint = "leave out --format, and give an --id that has no slash and is not KT-N"
            raise UsageError("a private or personal thread is one markdown file", hint=hint)
        new_id.refuse_if_taken(store.repository, name := new_id.checked_id(name, kt=False))
        _refuse_if_yours(store, name)
        thread = writer.create_yours(draft, PRIVATE if private else PERSONAL, name)
    else:
        if not (kt := writer.uses_kt(format, id)):
            _refuse_if_yours(store, name)
        thread = writer.create(draft, kt=kt, thread_id=id)
    writer.finish("open", [thread])
    return thread


def _refuse_if_yours(store: ThreadStore, name: str) -> None:
    """One id in two stores would need the store's name in every command."""
    for taken in map(paths.id_of, your_titles(store.repository)):
        if paths.folded(taken.partition(":")[2]) == paths.folded(name):
            hint = (
                f"run `gitthreads resume {shell_word(taken)}`, or choose another title or an --id"
            )
            raise ThreadError(f"the thread {taken} already exists", hint=hint)
