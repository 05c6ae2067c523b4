"""A revert, or a commit with trailers, as statements."""

from typing import Any

from gitthreads.index.source import Record
from gitthreads.knowledge.statement import HISTORY, Reference, Statement
from gitthreads.knowledge.successors import with_status
from gitthreads.sources.history.lines import removed_from
from gitthreads.sources.plain_record import plain_record

_SHORT_ID = 8
_REASON_WORDS = 3
# A commit that touches more is about none of them.
_MOST_CITED = 20


def commit_record(id: str, found: dict[str, Any]) -> Record:
    """`found` is what `reading.py` kept of it."""
    said, files, undone_by = list(found["trailers"]), found["files"], found["undone_by"]
    status = f"reverted in {undone_by[0][:_SHORT_ID]}" if undone_by else ""
    has_reason = len(found["reason"].split()) >= _REASON_WORDS or not found["reason"].isascii()
    if found["is_revert"]:
        verb, _, rest = found["subject"].partition(" ")
        is_own_words = verb.isalpha() and rest == found["tried"]
        what = found["subject"].rstrip(".") if is_own_words else f"Reverted “{found['tried']}”"
        said.insert(0, ("dead-end", f"{what}. {found['reason']}".strip()))
        status = f"landed again in {undone_by[0][:_SHORT_ID]}" if undone_by else ""
        status = status or "landed again" * found["is_back"]
    statements = [
        Statement(
            HISTORY,
            thread=id[:_SHORT_ID],
            path=id,
            id=f"{id[:_SHORT_ID]}-{number}",
            kind=kind,
            text=text,
            date=found["date"],
            author=found["author"],
            citations=tuple(map(Reference, files if len(files) <= _MOST_CITED else ())),
            attributes={"files": files, "undone_by": undone_by},
        )
        for number, (kind, text) in enumerate(said, 1)
    ]
    record = plain_record(
        found["subject"],
        [with_status(one, status, None, stands=not status) for one in statements],
        place="",
        noun="revert" if found["is_revert"] else "annotated commit",
        is_quiet=not (has_reason or found["trailers"]),
    )
    facts: dict[str, Any] = dict(record.facts)
    for path, lines in found["removed"].items():
        facts.setdefault(removed_from(path), {})[path] = lines
    return record._replace(facts=facts)
