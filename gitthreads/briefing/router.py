"""What the words after a slash command mean."""

from __future__ import annotations

import shlex

from gitthreads import times
from gitthreads.formats.document import Document, Edit
from gitthreads.model import Thread
from gitthreads.store import paths
from gitthreads.store.scan import thread_paths
from gitthreads.store.store import ThreadStore
from gitthreads.store.writing import Writer, append_edit

_RESUMED = "resumed"


def route(store: ThreadStore, words: list[str]) -> tuple[str, list[str]]:
    """The operation (surface, list, status, close, resume or open) and its arguments."""
    text = " ".join(words).strip()
    if not text:
        return "surface", []
    operation = text.split()[0].lower()
    if operation in ("list", "status", "close"):
        arguments = (_split(text) if len(words) == 1 else words)[1:]
        flagged = any(word.startswith(("--resolution", "--reason")) for word in arguments)
        if operation == "close" and not flagged:
            learn = ["--learn"] if "--learn" in arguments else []
            ref, *resolution = [word for word in arguments if word != "--learn"] or [""]
            arguments = [*learn, f"--resolution={' '.join(resolution)}", "--", ref]
        return operation, arguments
    known = (paths.folded(paths.id_of(path)) for path in thread_paths(store.repository))
    return "resume" if paths.folded(text) in known else "open", [text]


def mark_resumed(
    store: ThreadStore, ref: str, *, author: str | None = None, commit: bool | None = None
) -> Thread:
    """Note that the author came back to an active thread, once a day."""
    writer = Writer(store.repository, store.notify, author=author, commit=commit)
    mark = (_RESUMED, writer.author, times.now().date().isoformat())
    edits: list[Edit] = []

    def plan(document: Document) -> Edit | None:
        thread = document.thread
        if thread.active and not any((e.content, e.author, e.date) == mark for e in thread.entries):
            edits.append(append_edit(thread, writer.entry(thread, "note", _RESUMED)))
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
