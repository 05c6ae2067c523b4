"""The line numbers of entries and predicates, for messages and annotations."""

from gitthreads.branches.identity import written_entries
from gitthreads.formats.document import Document
from gitthreads.formats.json.splice import Container
from gitthreads.formats.markdown.document import MarkdownDocument
from gitthreads.model import Entry


def entry_line(document: Document, entry: Entry) -> int | None:
    if entry.prose:
        return None
    if isinstance(document, MarkdownDocument):
        rows = sorted(document.outline.entries)
        return rows[written_entries(document.thread).index(entry)] + 1
    listed = Container(document.source.text).child("entries")
    return _line_at(document, listed.items[entry.number - 1].start) if listed else None


def predicate_line(document: Document) -> int | None:
    if isinstance(document, MarkdownDocument):
        rows = range(document.front.start, document.front.end) if document.front else ()
        keys = {document.lines[at].partition(":")[0].strip(" \"'").lower(): at + 1 for at in rows}
        return keys.get("predicate")
    item = Container(document.source.text).find("predicate")
    return _line_at(document, item.start) if item else None


def _line_at(document: Document, offset: int) -> int:
    return document.source.text.count("\n", 0, offset) + 1
