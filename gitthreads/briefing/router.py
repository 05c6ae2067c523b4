"""What the words after a slash command mean."""

import argparse
import shlex
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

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

Kind = Literal["surface", "list", "show", "close", "resume", "open"]


@dataclass(frozen=True)
class Action:
    """What the user asked for. `options` are any further words, such as the flags of `list`."""

    kind: Kind
    ref: str | None = None
    title: str | None = None
    resolution: str | None = None
    learn: bool = False
    options: tuple[str, ...] = ()

    def to_json(self) -> dict[str, object]:
        return asdict(self) | {"options": list(self.options)}


def route(store: ThreadStore, words: str | Sequence[str]) -> Action:
    words = [words] if isinstance(words, str) else words
    text = " ".join(words).strip()
    if not text:
        return Action("surface")
    verb = text.split()[0].lower()
    if verb in ("list", "status", "close"):
        _, *rest = _split(text) if len(words) == 1 else words
        if verb == "list":
            return Action("list", options=tuple(rest))
        if not rest:
            raise UsageError(f"{verb} which thread?", hint="give its id after the word")
        return _on_first_word("show", rest) if verb == "status" else _close(store, rest)
    ids = {paths.folded(name): name for name in map(paths.id_of, thread_paths(store.repository))}
    # A title that is opened twice means the thread that it opened the first time.
    known = ids.get(paths.folded(text)) or ids.get(paths.folded(slug_of(text)))
    return Action("resume", known) if known else Action("open", title=text)


def _on_first_word(kind: Kind, words: list[str]) -> Action:
    if words and not words[0].startswith("-"):
        return Action(kind, words[0], options=tuple(words[1:]))
    return Action(kind, options=tuple(words))


def _close(store: ThreadStore, words: list[str]) -> Action:
    """`close REF the resolution`, or `close REF --resolution TEXT`."""
    learn, words = "--learn" in words, [word for word in words if word != "--learn"]
    if any(word.startswith(("--resolution", "--reason")) for word in words):
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        parser.add_argument("--resolution", "--reason")
        try:
            flags, rest = parser.parse_known_args(words)
        except argparse.ArgumentError as error:
            raise UsageError(str(error), hint='add --resolution "how it ended"') from error
        return replace(_on_first_word("close", rest), resolution=flags.resolution, learn=learn)
    ref, *resolution = words or [""]
    thread = store.get(ref)
    # In "close the socket leak", `the` must not match the start of another thread's id.
    if resolution and paths.folded(ref) not in map(paths.folded, (thread.id, thread.title)):
        raise ThreadError(
            f"no thread is called {ref!r}, so nothing was closed",
            hint=f"give the whole id, such as {thread.id}, then the resolution",
        )
    return Action("close", thread.path, resolution=" ".join(resolution) or None, learn=learn)


def mark_resumed(
    store: ThreadStore, ref: str, *, author: str | None = None, commit: bool | None = None
) -> Thread:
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
