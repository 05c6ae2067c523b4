"""What the words after a slash command mean."""

import argparse
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import takewhile
from typing import Literal

from gitthreads import times
from gitthreads.errors import ThreadError, UsageError
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Edit
from gitthreads.knowledge.statement import RESUMED
from gitthreads.model import Thread
from gitthreads.store import paths
from gitthreads.text import PERSONAL, one_line, shell_word
from gitthreads.threads.names.lookup import all_titles, load_named, match_ref, resolve
from gitthreads.threads.names.matching import is_kt_shaped, matches, nearest, with_words
from gitthreads.threads.names.new_id import slug_of
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.writer import Writer, append_edit

Kind = Literal["surface", "list", "show", "close", "resume", "open", "search", "help"]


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


def route(store: ThreadStore, words: str | Sequence[str] = "") -> Action:
    """What the words after a slash command ask for. It does not carry the action out.

    It raises rather than guess, when the words could be either a command or a title.
    """
    words = [words] if isinstance(words, str) else words
    text = " ".join(words).strip()
    if not text:
        return Action("surface")
    first, *rest = (_split(text) or [text]) if len(words) == 1 else words
    verb = first.lower()
    if first == "open" and rest:
        return Action("open", title=rest[0] if len(rest) == 1 else text[4:].strip())
    if not rest and verb in ("help", "-h", "--help", "?"):
        return Action("help")
    if verb in ("list", "ls") and (not rest or rest[0].startswith("-")):
        return Action("list", options=tuple(rest))
    if not rest and verb in ("status", "show", "resume", "close", "open"):
        raise UsageError(f"{verb} which thread?", hint="give its id or title after the word")
    titles = all_titles(store.repository)
    if known := _named_exactly(text, titles):
        return Action("resume", paths.id_of(known))
    if verb in ("search", "recall") and rest and (first == verb or len(rest) == 1):
        return Action("search", options=tuple(rest))
    if first == "help" and len(rest) == 1:
        return Action("help", options=tuple(rest))
    if verb in ("list", "search", "help"):
        raise UsageError(
            f"{one_line(text, 80)!r} starts like a command, so nothing was opened",
            hint=f"see `gitthreads route help`; {_how_to_open(text)}",
        )
    if verb not in ("status", "show", "resume", "close"):
        _refuse_near_miss(text, titles)
        return Action("open", title=text)
    try:
        return _close(store, rest) if verb == "close" else _on_thread(store, verb, rest)
    except ThreadError as error:
        if rest[1:]:
            error.hint = f"{error.hint}. Or, {_how_to_open(text)}"
        raise


def _named_exactly(text: str, titles: Mapping[str, str]) -> str | None:
    """A title that is opened twice means the thread that it opened the first time."""
    by_name = {paths.folded(title): path for path, title in titles.items()}
    by_name |= {paths.folded(name): path for path in titles for name in (path, paths.id_of(path))}
    by_name = {paths.folded(paths.id_of(p).rpartition(":")[2]): p for p in titles} | by_name
    if is_kt_shaped(text):
        return match_ref(text, titles, strict=True)
    return by_name.get(paths.folded(text)) or by_name.get(paths.folded(slug_of(text)))


def _refuse_near_miss(text: str, titles: Mapping[str, str]) -> None:
    first, *rest = text.split()
    if is_kt_shaped(text) or first.startswith("--"):
        cause = f"no thread matches {one_line(text, 80)!r}, so nothing was opened"
        raise ThreadError(cause, hint="see `gitthreads route help`")
    near = with_words(text, titles)
    if not rest:  # shaped like an id
        near = near or next(iter(matches(text, titles, strict=True)), None) or nearest(text, titles)
    elif first.islower():  # another command, or a misspelt one
        near = near or next((path for path in titles if paths.id_of(path) == rest[0]), None)
    if near:
        name = shell_word(paths.id_of(near))
        raise ThreadError(
            f'{one_line(text, 80)!r} is close to {name}, "{one_line(titles[near], 80)}", '
            "so nothing was opened",
            hint=f"to resume that, give its id alone; {_how_to_open(text)}",
        )


def _how_to_open(title: str) -> str:
    return f"for a new thread, run `gitthreads route open {shell_word(one_line(title))}`"


def _on_thread(store: ThreadStore, verb: str, words: list[str]) -> Action:
    """`show REF`, `status REF` or `resume REF`. A REF may be several words of a title."""
    named = list(takewhile(lambda word: not word.startswith("-"), words))
    ref, options = " ".join(named), tuple(words[len(named) :])
    if verb == "resume":
        if options:
            raise UsageError("resume takes no flag here", hint="run `gitthreads resume REF …`")
        resolve(store.repository, ref, strict=True)
        return Action("resume", ref)
    if named[1:] and not options:  # it may be a sentence
        resolve(store.repository, ref)
    return Action("show", ref or None, options=options)


def _on_first_word(kind: Kind, words: list[str]) -> Action:
    if words and not words[0].startswith("-"):
        return Action(kind, words[0], options=tuple(words[1:]))
    return Action(kind, options=tuple(words))


def _close(store: ThreadStore, words: list[str]) -> Action:
    """`close REF the resolution`, or `close REF --resolution TEXT`."""
    learn, words = "--learn" in words, [word for word in words if word != "--learn"]
    if any(word.startswith(("--resolution", "--reason")) for word in words):
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        parser.add_argument("--resolution", "--reason", action="append", default=[])
        try:
            flags, rest = parser.parse_known_args(words)
        except argparse.ArgumentError as error:
            raise UsageError(str(error), hint='add --resolution "how it ended"') from error
        if len(set(flags.resolution)) > 1:
            raise UsageError("--resolution takes one value, and was given more than once")
        given = next(iter(flags.resolution), None)
        return replace(_on_first_word("close", rest), resolution=given, learn=learn)
    ref, *resolution = words or [""]
    thread = load_named(store.repository, ref, strict=True).thread
    names = (thread.id, thread.id.rpartition(":")[2], thread.title)
    is_whole = paths.folded(ref) in map(paths.folded, names)
    # In "close the socket leak", `the` must not match the start of another thread's id.
    if resolution and not is_whole:
        raise ThreadError(
            f"no thread is called {ref!r}, so nothing was closed",
            hint=f"give the whole id, such as {thread.id}, then the resolution",
        )
    ref = thread.path if is_whole else ref  # so that the write says which thread it chose
    return Action("close", ref, resolution=" ".join(resolution) or None, learn=learn)


def mark_resumed(
    store: ThreadStore, ref: str, *, author: str | None = None, commit: bool | None = None
) -> Thread:
    """Add a "resumed" entry to an active thread, at most once a day for each author."""
    writer = Writer(store.repository, store.notify, author=author, commit=commit)
    mark = (RESUMED, writer.author, times.now().date().isoformat())
    edits: list[Edit] = []

    def plan(document: Document) -> Edit | None:
        thread = document.thread
        if writer.agent and thread.store == PERSONAL:  # it would have to ask
            return None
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
