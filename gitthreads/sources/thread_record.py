"""What the index keeps of a thread, and of anything else that reads as one."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import partial

from gitthreads import times
from gitthreads.citations.mentions import find_mentions
from gitthreads.formats.document import Document
from gitthreads.formats.json.index_json import index_row
from gitthreads.formats.markdown.layout import CREATED, UPDATED, front_keys
from gitthreads.git.repository import Repository
from gitthreads.index.source import Content, Record
from gitthreads.index.summaries import summary_fields
from gitthreads.knowledge.standing import THREADS, as_it_stands, statements_of
from gitthreads.knowledge.statement import Statement
from gitthreads.knowledge.supersession import superseded_names
from gitthreads.model import Thread, Wait
from gitthreads.secrets import find_secrets
from gitthreads.store import paths, reading
from gitthreads.text import PRIVATE, UNMERGED

_BOOKKEEPING = {
    *("id", "slug", "title", "status", "tags", "entries", "closed", "closed_at", "expected_by"),
    *front_keys((*CREATED, *UPDATED)),
}
_TEMPLATE_HEADING = re.compile(
    r"(?i)(?:context|goal|open questions|resolution|next steps|references|status|metadata)$"
    r"|session(?:s| log| notes)?\b[\s\d:()—–-]*"
)


def statements_in(repository: Repository, thread: Thread, source: str = THREADS) -> list[Statement]:
    """The thread's statements, with the code that they cite if that is this repository's."""
    if thread.store not in ("", PRIVATE) and not thread.id.startswith(UNMERGED):
        return statements_of(thread, None, source)
    folder = paths.SILVER_FOLDER if thread.store else os.path.dirname(thread.path)
    return statements_of(thread, partial(find_mentions, repository, folder=folder), source)


def read_thread(repository: Repository, path: str) -> Record | None:
    if (document := reading.load(repository, path)) is None:
        return None
    return thread_record(document, statements_in(repository, document.thread))


def thread_record(document: Document, statements: list[Statement]) -> Record:
    thread, path = as_it_stands(document.thread, statements), document.summary.path
    record = record_of(thread, statements, f"{thread.title}\n{thread.id}", document)
    entries, wait = thread.entries, thread.active and thread.wait
    constraints = sum(one.kind == "constraint" and one.stands for one in statements)
    supersedes = superseded_names(document, statements)
    facts = {
        "waits": wait and (_fixed_deadline(wait), vars(wait)),
        "authors": {entry.author: entry.timestamp for entry in entries if not entry.prose},
        "cards": any("to" in entry.attributes or "acks" in entry.attributes for entry in entries),
        "constraints": constraints and (record.age, constraints, thread.id, thread.created),
        "rules": any(one.is_rule and one.stands for one in statements),
        "guessed": (doubt := document.source.doubt) and f"{doubt}; {doubt.hint}",
        "supersedes": supersedes and (thread.id, supersedes),
    }
    number, name = paths.id_order(thread.id)
    place = f"{paths.folder_of(path)}/{number:018}{name}\0{path}".encode("utf-8", "surrogatepass")
    row = (place, index_row(thread))
    return record._replace(facts=facts, errors=document.skipped, index_row=row)


def record_of(
    thread: Thread, statements: list[Statement], names: str, document: Document
) -> Record:
    headings = document.heading_texts()
    said = [one.markdown or one.text for one in statements]
    # A wait keeps a copy of its resolution, perhaps cut short, which a correction does not reach.
    endings = [one.text for one in statements if one.kind == "resolution"]
    other_text = [
        text
        for text in dict.fromkeys([*_fields(document.values), *map(_own_words, headings)])
        if text and text not in said and not any(one.startswith(text) for one in endings)
    ]
    has_secret = bool(find_secrets("\n".join([thread.title, *said, *other_text])))
    return Record(
        Content(statements, names, ", ".join(thread.tags), other_text, has_secret),
        summary_fields(thread),
        age=-times.instant(thread.last_activity),
        expires=min(filter(None, map(times.coming_update_day, headings)), default=None),
    )


def _fields(values: Mapping[str, object]) -> Iterator[str]:
    """A wait's what and why, and any key that another tool or a person added."""
    pending = [value for name, value in reversed([*values.items()]) if name not in _BOOKKEEPING]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, list | dict):
            pending += reversed(value.values() if isinstance(value, dict) else value)


def _own_words(heading: str) -> str:
    usual = _TEMPLATE_HEADING.match(heading)
    return heading[usual.end() if usual else 0 :]


def _fixed_deadline(wait: Wait) -> float | None:
    moment = times.parse_timestamp(wait.expected_by or "")
    return moment.timestamp() if moment and moment.tzinfo and wait.deadline else None
