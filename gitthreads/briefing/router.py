"""What the words after a slash command mean."""

from __future__ import annotations

import shlex

from gitthreads import times
from gitthreads.briefing.digest import RESUMED
from gitthreads.errors import ThreadError, UsageError
from gitthreads.formats.document import Document, Edit
from gitthreads.model import Thread
from gitthreads.store import paths
from gitthreads.store.naming import slug_of
from gitthreads.store.scan import thread_paths
from gitthreads.store.store import ThreadStore
from gitthreads.store.writing import Writer, append_edit


def route(store: ThreadStore, words: list[str]) -> tuple[str, list[str]]:
    """The operation (surface, list, status, close, resume or open) and its arguments."""
    text = " ".join(words).strip()
    if not text:
        return "surface", []
    operation = text.split()[0].lower()
    if operation in ("list", "status", "close"):
        arguments = (_split(text) if len(words) == 1 else words)[1:]
        if operation != "list" and not arguments:
            raise UsageError(f"{operation} which thread?", hint="give its id after the word")
        flagged = any(word.startswith(("--resolution", "--reason")) for word in arguments)
        return operation, _closing(
            store, arguments
        ) if operation == "close" and not flagged else arguments
    ids = {paths.folded(name): name for name in map(paths.id_of, thread_paths(store.repository))}
    # A title that is opened twice means the thread that it opened the first time.
    known = ids.get(paths.folded(text)) or ids.get(paths.folded(slug_of(text)))
    return ("resume", [known]) if known else ("open", [text])


def _closing(store: ThreadStore, words: list[str]) -> list[str]:
    """`close REF the rest`, where the rest is the resolution."""
    learn = ["--learn"] if "--learn" in words else []
    ref, *resolution = [word for word in words if word != "--learn"] or [""]
    thread = store.get(ref)
    # In "close the socket leak", `the` must not pass for the start of some other thread's id.
    if resolution and paths.folded(ref) not in map(paths.folded, (thread.id, thread.title)):
        raise ThreadError(
            f"no thread is called {ref!r}, so nothing was closed",
            hint=f"give the whole id, such as {thread.id}, then the resolution",
        )
    return [*learn, f"--resolution={' '.join(resolution)}", "--", thread.path]


def mark_resumed(
    store: ThreadStore, ref: str, *, author: str | None = None, commit: bool | None = None
) -> Thread:
    """Note that the author came back to an active thread, once a day."""
    writer = Writer(store.repository, store.notify, author=author, commit=commit)
    mark = (RESUMED, writer.author, times.now().date().isoformat())
    edits: list[Edit] = []

    def plan(document: Document) -> Edit | None:
        thread = document.thread
        if thread.active and not any((e.content, e.author, e.date) == mark for e in thread.entries):
            edits.append(append_edit(thread, writer.entry(thread, "note", RESUMED)))
        return edits[0] if edits else None

    threads = writer.change([ref], plan)
    if edits:
        writer.finish("resume", threads)
    return threads[0]


def _split(text: str) -> list[str]:
    """A slash command hands over one string. Only double quotes group: `'` is an apostrophe."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    lexer.quotes = "\"'" if " '" in text and text.count("'") % 2 == 0 else '"'
    try:
        return list(lexer)
    except ValueError:
        return text.split()
