"""What the index keeps of a thread in another store: only what is not known from a nearer one."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.formats import limits
from gitthreads.formats.document import Document
from gitthreads.formats.links import FORMER_IDS
from gitthreads.git.repository import Repository
from gitthreads.index.source import Content, Record
from gitthreads.knowledge.standing import as_it_stands, statements_of
from gitthreads.knowledge.statement import LEDGER, LINKS, RESUMED, WORKTREES, Statement
from gitthreads.ledger.file import grammar
from gitthreads.ledger.file.fragments import with_fragments
from gitthreads.ledger.statements import rules_in
from gitthreads.model import Thread
from gitthreads.sources.plain_record import plain_record
from gitthreads.sources.stores.differences import Version
from gitthreads.sources.stores.kinds import Files, Folder, OtherStore, Worktree
from gitthreads.sources.thread_record import record_of, statements_in
from gitthreads.store import paths
from gitthreads.store.fragments.applying import parse_file
from gitthreads.store.reading import load
from gitthreads.system.files import too_large

# This checkout comes first where the evidence is equal.
_WEIGHT = 0.8


def read_record(version: Version, source: str) -> Record | None:
    """Its facts:

    binding    its rules that hold here, packed
    withdraws  the ids of what it has corrected or retired, of what stands in this checkout
    """
    reader, store, path = version[:3]
    if path == paths.LEDGER:
        rules = statements_from(reader, store, path)
        facts: dict[str, object] = {"binding": _packed(binding(rules, source))}
        record = rules and plain_record("Review rules", rules, place="", noun="")
        return record._replace(facts=facts) if record else None
    if not (found := load_from(reader, store, path)):
        return None
    document, thread = found
    statements = statements_in(reader, thread, source)
    thread = as_it_stands(thread, statements)
    earlier = [one for other, name in version.earlier for one in _readable(name, other.files)]
    all_paths = {path, *(name for _, name in version.earlier)}
    known = [one for each in earlier for one in statements_of(each)]
    new = _besides(statements, known)
    if isinstance(store, Worktree) and (new or thread.title not in _titles(earlier)):
        # It may only be behind, and still have what was removed here.
        in_common = [one for name in all_paths for one in _readable(name, store.files_in_common)]
        earlier += in_common
        new = _besides(new, [one for each in in_common for one in statements_of(each)])
    facts = {"binding": _packed(binding(statements, source))}
    if not new and thread.title in _titles(earlier):
        return Record(Content([]), facts=facts)
    # What it has withdrawn is kept, so that a question about that finds the correction.
    numbers, standing = {one.entry for one in new}, {one.id for one in known if one.stands}
    withdrawn = [
        one
        for one in statements
        if one.is_withdrawn and one.id in standing and numbers & set(one.settled_by)
    ]
    if source == WORKTREES:
        facts["withdraws"] = {
            (name, one.id): _verdict(one) for one in withdrawn for name in all_paths
        }
    kept = {one.id for one in (*new, *withdrawn)} if earlier else {one.id for one in statements}
    names = f"{thread.title}\n{thread.id.partition(':')[2]}"
    record = record_of(thread, [one for one in statements if one.id in kept], names, document)
    if isinstance(store, Folder):
        count = sum(one.kind == "constraint" and one.stands for one in statements)
        facts["constraints"] = count and (record.age, count, thread.id, thread.created)
    elif thread.title in _titles(earlier):
        record = record._replace(content=record.content._replace(other_text=()))
    return record._replace(facts=facts, weight=_WEIGHT)


def load_from(reader: Repository, store: OtherStore, path: str) -> tuple[Document, Thread] | None:
    """The thread has the id and path by which it is known here, and no wait to run."""
    location = f"{store.root}/{path}"
    try:
        is_yours = isinstance(store, Folder)
        document = load(reader, location) if is_yours else _parsed(path, store.files(path))
    except FileError as error:
        error.path = location
        raise
    if document is None:
        return None
    name = document.thread.id if is_yours else f"{store.name}:{document.thread.id}"
    return document, replace(document.thread, id=name, path=location, wait=None)


def binding(statements: list[Statement], source: str) -> list[Statement]:
    """You wrote your own rules. One of a link's is for others only if it says where or what."""
    rules = [one for one in statements if one.is_rule and one.stands and source != WORKTREES]
    return [one for one in rules if one.scope or one.checks or source != LINKS]


def statements_from(reader: Repository, store: OtherStore, path: str) -> list[Statement]:
    """All that a linked thread or ledger says."""
    if path != paths.LEDGER:
        found = load_from(reader, store, path)
        return statements_in(reader, found[1], LINKS) if found else []
    location = f"{store.root}/{path}"
    try:
        data = (files := store.files(path)).pop(path, None)
        ledger = grammar.parse(with_fragments(data, {**files}, path) if files else data, path)
    except GitthreadsError as error:
        named = FileError(error.message, path=location, line=error.line, hint=error.hint)
        raise named from error.__cause__
    name = f"{store.name}:{LEDGER}"
    rules = (one for one in rules_in(ledger, location) if one.stands)
    return [one._replace(source=LINKS, thread=name, citations=()) for one in rules]


def _parsed(path: str, files: Files) -> Document | None:
    if (data := files.pop(path, None)) is None:
        return None
    if len(data) > limits.THREAD_BYTES:
        raise too_large(path, limits.THREAD_BYTES)
    return parse_file(path, data, {**files})


def _readable(path: str, files: Callable[[str], Files]) -> list[Thread]:
    with suppress(FileError):  # it is named where it is read for itself
        if document := _parsed(path, files(path)):
            return [document.thread]
    return []


def _titles(threads: list[Thread]) -> list[str]:
    return [thread.title for thread in threads]


def _besides(statements: list[Statement], known: list[Statement]) -> list[Statement]:
    """An entry is known by its id, even one that it had before a redaction. Typed text has none."""
    ids = {one.id for one in known if one.entry}
    ids.update(name for one in known for name in str(one.attributes.get(FORMER_IDS, "")).split())
    words = {one.words for one in known}
    said = (one for one in statements if not one.is_repeat and one.text != RESUMED)
    return [one for one in said if (one.id not in ids if one.entry else one.words not in words)]


def _verdict(one: Statement) -> str:
    return f"{'retired' if one.retired else 'corrected'} in {one.thread}, unmerged"


def _packed(rules: list[Statement]) -> bytes:
    return Content(rules).pack() if rules else b""
