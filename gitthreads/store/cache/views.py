"""What the catalog keeps about one thread file, as plain data.

active, resolved   the thread's summary
problems           (line, cause, hint) for a file that cannot be read
skipped            the same, by path, for each of its fragments that cannot be applied
waits              (the deadline in seconds if no time zone can move it, the fields), if active
index              (number, id, text): the thread's row of index.json, and its place there
authors            each author's last timestamp
cards              True when an entry is addressed to a seat or acknowledges a card
constraints        (minus the time of its last activity, how many), if it has any
supersedes         the names of the threads that it says it supersedes; its own if it is superseded
cites              the names of the code that it cites, as citations/lookup.py describes
"""

from __future__ import annotations

from gitthreads.errors import FileError
from gitthreads.formats.json.index_json import index_row
from gitthreads.git.repository import Repository
from gitthreads.model import Wait
from gitthreads.store import reading
from gitthreads.store.cache.briefing_facts import briefing_facts
from gitthreads.store.cache.rows import summary_row
from gitthreads.store.paths import id_order
from gitthreads.times import parse_timestamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.formats.document import Document


def facts_of(repository: Repository, path: str) -> tuple[dict[str, object], bool]:
    """The file's value in each view, and whether those values may be cached."""
    try:
        document = reading.load(repository, path)
    except FileError as error:
        transient = isinstance(error.__cause__, OSError)
        return {"problems": (error.line, error.message, error.hint)}, not transient
    if document is None:
        return {}, False
    thread, entries = document.summary, document.entries
    facts: dict[str, object] = {
        "active" if thread.active else "resolved": summary_row(thread),
        "index": (*id_order(thread.id), index_row(thread)),
        "authors": {entry.author: entry.timestamp for entry in entries if not entry.prose},
        **briefing_facts(document),
    }
    if document.skipped:
        facts["skipped"] = {e.path: (e.line, e.message, e.hint) for e in document.skipped}
    if thread.wait and thread.active:
        facts["waits"] = (_fixed_deadline(thread.wait), vars(thread.wait))
    if any("to" in entry.attributes or "acks" in entry.attributes for entry in entries):
        facts["cards"] = True
    if cited := _cited_names(repository, document):
        facts["cites"] = cited
    return facts, not any(isinstance(error.__cause__, OSError) for error in document.skipped)


def _cited_names(repository: Repository, document: Document) -> str:
    from gitthreads.citations.mentions import may_hold_a_path

    if not may_hold_a_path(document.source.text):
        return ""
    from gitthreads.citations.statements import catalog_lines

    return catalog_lines(repository, document.thread)


def _fixed_deadline(wait: Wait) -> float | None:
    """Lets the prompt hook see that nothing is due without importing datetime."""
    moment = parse_timestamp(wait.expected_by or "")
    return moment.timestamp() if moment and moment.tzinfo and wait.deadline else None
