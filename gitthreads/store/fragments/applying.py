"""A thread as it reads with its fragments applied, which is what a fold writes."""

from collections.abc import Callable, Sequence
from functools import partial

from gitthreads.errors import FileError
from gitthreads.formats.document import Document
from gitthreads.formats.edit import reads_back
from gitthreads.formats.fragments.change import Change
from gitthreads.formats.fragments.replay import batch_of, pending
from gitthreads.formats.links import linked
from gitthreads.formats.parse import parse
from gitthreads.store import paths
from gitthreads.store.fragments import folder
from gitthreads.store.fragments.storage import Files, parse_files

Parse = Callable[[bytes], Document]


def parse_file(path: str, data: bytes, fragments: Files | None = None) -> Document:
    """The thread at a root-relative path, with these fragments applied. It touches no file."""
    stored = parse(data, path, paths.id_of(path))
    return with_fragments(stored, fragments, partial(parse_file, path)) if fragments else stored


def with_fragments(stored: Document, files: Files, parse: Parse) -> Document:
    """A fragment that cannot be applied is left out, and listed in the result's `skipped`."""
    fragments, skipped = parse_files(files)
    changes = []
    for fragment in fragments:
        try:
            change = Change(fragment)
            if not change.is_for(stored.summary, stored.uids):
                raise folder.no_thread(fragment.path)
            changes.append(change)
        except FileError as error:
            skipped.append(error)
    try:
        document = replayed(stored, changes, parse)
    except FileError:
        document, tried, changes = stored, changes, []
        for change in tried:
            try:
                document = replayed(document, [change], parse)
                changes.append(change)
            except FileError as error:
                cause = f"this fragment does not fit {stored.summary.path}: {error.message}"
                skipped.append(FileError(cause, path=change.fragment.path, hint=error.hint))
    document.unfolded, document.changes, document.skipped = stored, changes, skipped
    return document


def replayed(stored: Document, changes: Sequence[Change], parse: Parse) -> Document:
    if not (waiting := pending(stored, changes)):
        return stored
    batch = batch_of(stored, waiting)
    try:
        result = parse(stored.apply_batch(batch))
    finally:
        linked(stored.entries)  # the batch made them follow its own links
    if not reads_back(batch.edit, stored.summary, result.summary, batch.entries, result.entries):
        raise FileError(
            "it would not read back as written",
            path=result.summary.path,
            hint="look for unusual front matter or an unclosed code fence",
        )
    return result
