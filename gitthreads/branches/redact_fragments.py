"""Making a redaction in a thread's file and in each of its fragments."""

from collections.abc import Callable

from gitthreads.errors import FileError
from gitthreads.formats.document import Document
from gitthreads.formats.fragments.change import entry_values
from gitthreads.formats.fragments.text import render_fragment
from gitthreads.git.repository import Repository
from gitthreads.store.fragments.folder import read_files
from gitthreads.store.reading import parse_thread


def redacted_files(
    repository: Repository, before: Document, after: Document, erase: Callable[[str], str]
) -> dict[str, tuple[bytes, bytes]]:
    """The old and new bytes of the files that make `before` read as `after`."""
    stored, path = before.unfolded or before, before.summary.path
    pairs = zip(before.entries, after.entries, strict=True)
    replaced = {old: new for old, new in pairs if old != new and not old.prose}
    own = {entry.number: replaced[entry] for entry in stored.entries if entry in replaced}
    files = {path: (stored.source.data, stored.rewritten(erase, own))}
    read = read_files(repository, (change.fragment.path for change in before.changes))
    rewritten = dict(read)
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
            rewritten[old.path] = data = render_fragment(new)
            files[old.path] = (was, data)
    result = parse_thread(repository, path, files[path][1], rewritten)
    if result.skipped or (result.entries, result.summary.title) != (
        after.entries,
        after.summary.title,
    ):
        cause = "this redaction would not read back from the fragments, so nothing was written"
        raise FileError(cause, path=path, hint="run `gitthreads fold`, then redact")
    return {name: pair for name, pair in files.items() if pair[0] != pair[1]}


def _erased(value: object, erase: Callable[[str], str]) -> object:
    if isinstance(value, dict):
        return {name: _erased(item, erase) for name, item in value.items()}
    if isinstance(value, list):
        return [_erased(item, erase) for item in value]
    return erase(value) if isinstance(value, str) else value
