"""The bytes of a redacted thread and of its fragments, parsed again and checked."""

from contextlib import suppress
from dataclasses import replace

from gitthreads.branches.identity import written_entries
from gitthreads.branches.redact.eraser import Eraser, is_short
from gitthreads.branches.redact.past_redactions import TRAILER
from gitthreads.errors import FileError
from gitthreads.formats.document import Document
from gitthreads.formats.fragments.change import entry_values
from gitthreads.formats.fragments.text import render_fragment
from gitthreads.formats.links import FORMER_IDS
from gitthreads.git.repository import Repository
from gitthreads.model import Entry, Thread
from gitthreads.secrets import REDACTED
from gitthreads.store.fragments.applying import parse_file
from gitthreads.store.fragments.folder import read_files


def rewritten(document: Document, erase: Eraser, emptied: Entry | None) -> Document:
    thread = document.thread
    changed = {}
    for old in written_entries(thread):
        # A short text, such as "Yes", is no copy when another entry says it too.
        is_alike = emptied and old.content == emptied.content and is_short(old.content)
        content = old.content if is_alike else erase(old.content)
        if old is emptied:
            content = REDACTED
        author = old.author if emptied else erase(old.author)
        attributes = {
            key: erase(value) if isinstance(value, str) and not emptied else value
            for key, value in old.attributes.items()
        }
        if (content, author, attributes) != (old.content, old.author, old.attributes):
            attributes[FORMER_IDS] = f"{old.attributes.get(FORMER_IDS, '')} {old.id}".strip()
            changed[old.number] = replace(
                old, content=content, author=author, attributes=attributes
            )
    data = document.rewritten(erase, changed)
    if data == document.source.data:
        return document
    with suppress(FileError):
        after = parse_file(thread.path, data)
        expected = [changed.get(old.number, old) for old in written_entries(thread)]
        if (
            written_entries(after.thread) == expected
            and _shape(after.thread) == _shape(thread)
            and not (emptied and after.entries[emptied.number - 1] == emptied)
        ):
            return after
    raise FileError(
        "this redaction would change more than the text, so nothing was written",
        path=thread.path,
        hint=f"edit the file, and commit with `--trailer '{TRAILER}: REASON'`",
    )


def _shape(thread: Thread) -> tuple[object, ...]:
    counts = thread.entry_count, len(thread.open_questions)
    return thread.status, thread.opened, thread.wait is None, counts


def redacted_files(
    repository: Repository, before: Document, after: Document, erase: Eraser
) -> dict[str, tuple[bytes, bytes]]:
    """The old and new bytes of the files that make `before` read as `after`."""
    stored, path = before.unfolded or before, before.summary.path
    pairs = zip(before.entries, after.entries, strict=True)
    replaced = {old: new for old, new in pairs if old != new and not old.prose}
    own = {entry.number: replaced[entry] for entry in stored.entries if entry in replaced}
    files = {path: (stored.source.data, stored.rewritten(erase, own))}
    read = read_files(repository, (change.fragment.path for change in before.changes))
    updated = dict(read)
    for change in before.changes:
        old, entry = change.fragment, change.edit.entry
        values = {
            name: _erased(value, erase) if name in ("title", "tags", "untags", "fields") else value
            for name, value in old.values.items()
        }
        new = old._replace(values=values)
        if entry in replaced:
            new = old._replace(values=values | entry_values(replaced[entry]))
            new = new._replace(body=replaced[entry].content)
        if new != old and isinstance(was := read.get(old.path), bytes):
            updated[old.path] = data = render_fragment(new)
            files[old.path] = (was, data)
    result = parse_file(path, files[path][1], updated)
    reads_back = result.entries == after.entries and result.summary.title == after.summary.title
    if result.skipped or not reads_back:
        cause = "this redaction would not read back from the fragments, so nothing was written"
        raise FileError(cause, path=path, hint="run `gitthreads fold`, then redact")
    return {name: pair for name, pair in files.items() if pair[0] != pair[1]}


def _erased(value: object, erase: Eraser) -> object:
    if isinstance(value, dict):
        return {name: _erased(item, erase) for name, item in value.items()}
    if isinstance(value, list):
        return [_erased(item, erase) for item in value]
    return erase(value) if isinstance(value, str) else value
