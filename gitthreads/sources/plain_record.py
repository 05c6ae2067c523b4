"""What the index keeps of something that is ranked like a thread and is none."""

from collections.abc import Sequence

from gitthreads import times
from gitthreads.index.source import Content, Record
from gitthreads.index.summaries import summary_fields
from gitthreads.knowledge.statement import Statement
from gitthreads.model import Status, Summary
from gitthreads.secrets import find_secrets

# Threads were written to be recalled, so they come first where the evidence is equal.
_WEIGHT = 0.75


def plain_record(
    title: str,
    statements: list[Statement],
    *,
    place: str,
    noun: str,
    tags: Sequence[str] = (),
    other_text: Sequence[str] = (),
    is_quiet: bool = False,
) -> Record:
    """The first statement gives its name and date. No hook volunteers one that `is_quiet`."""
    first = statements[0]
    summary = Summary(
        id=first.thread,
        title=title,
        format=first.source,
        status=Status.RESOLVED,
        tags=tuple(tags),
        created=first.date,
        updated=first.date,
        opened=first.date,
        last_activity=first.date,
        entry_count=0,
        path=first.path,
        wait=None,
        resolution=None,
        references=(),
        label=first.source,
    )
    if is_quiet:
        statements = [
            one._replace(attributes={**one.attributes, "quiet": True}) for one in statements
        ]
    has_secret = bool(
        find_secrets("\n".join([title, *(one.text for one in statements), *other_text]))
    )
    return Record(
        Content(statements, title, ", ".join(tags), other_text, has_secret),
        summary_fields(summary),
        age=-times.instant(first.date),
        facts={"counted as": (first.source, place, noun)},
        weight=_WEIGHT,
    )
