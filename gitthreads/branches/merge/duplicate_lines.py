"""Removing lines that plain git duplicated because each side had added them in another place."""

from collections import Counter

from gitthreads.branches.identity import written_entries
from gitthreads.formats.document import Document
from gitthreads.formats.encoding import decode
from gitthreads.formats.lines import Lines
from gitthreads.ledger.file import grammar
from gitthreads.model import Entry


def is_timed(entry: Entry) -> bool:
    """gitthreads never writes such an entry twice. Untimed ones may be alike on purpose."""
    return not entry.prose and ":" in (entry.timestamp or "")


def without_doubled_entries(document: Document, allowed: Counter[Entry]) -> bytes | None:
    """The file with each entry once, or as often as allowed; None if it has no more than that."""
    seen: Counter[Entry] = Counter()
    copies = []
    for at, entry in enumerate(written_entries(document.thread)):
        seen[entry] += 1
        if is_timed(entry) and seen[entry] > max(1, allowed[entry]):
            copies.append(at)
    return document.without_entries(copies) if copies else None


def without_doubled_lines(ledger: bytes, path: str) -> bytes:
    """The ledger without hits and rules that repeat an earlier line, if that is all it needs."""
    document = grammar.scan(ledger, path)
    if not document.problems or not (document.hits or document.rules):
        return ledger
    known = set(map(str, (*document.hits, *document.rules)))
    lines = Lines(decode(ledger, path))
    for row in {problem.line - 1 for problem in document.problems}:
        if lines.lines[row].strip() in known:
            lines.replace(row, row + 1, [])
    return ledger if grammar.scan(lines.encode(), path).problems else lines.encode()
