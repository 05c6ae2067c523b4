"""The text of a thread that a search looks through. Template headings are left out."""

from __future__ import annotations

import re

from gitthreads.formats.document import Document
from gitthreads.formats.markdown.layout import CREATED, UPDATED, front_keys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from gitthreads.model import Thread

    # An entry's number (None for other text), and the text.
    Passage = tuple[int | None, str]

_BOOKKEEPING = {
    *("id", "slug", "title", "status", "tags", "entries", "closed", "closed_at", "expected_by"),
    *front_keys((*CREATED, *UPDATED)),
}
_TEMPLATE_HEADING = re.compile(
    r"(?i)(?:context|goal|open questions|resolution|next steps|references|status|metadata)$"
    r"|session(?:s| log| notes)?\b[\s\d:()—–-]*"
)


def passages_of(thread: Thread, document: Document | None = None) -> list[Passage]:
    """Each piece of text once, those that make the better snippet first."""
    numbers = {entry.content: entry.number for entry in thread.entries}
    texts = [thread.resolution, thread.context, *numbers, thread.next_steps]
    texts += [text for _, text in thread.sections]
    if document:
        texts += [*document.question_texts(), *_fields(document.values), *_headings(document)]
    else:
        texts += thread.open_questions
    return [(numbers.get(text), text) for text in dict.fromkeys(texts) if text]


def _fields(values: Mapping[str, object]) -> Iterator[str]:
    """A wait's what and why, and any key that another tool or a person added."""
    pending = [value for name, value in reversed([*values.items()]) if name not in _BOOKKEEPING]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, list | dict):
            pending += reversed(value.values() if isinstance(value, dict) else value)


def _headings(document: Document) -> Iterator[str]:
    for heading in document.heading_texts():
        usual = _TEMPLATE_HEADING.match(heading)
        yield heading[usual.end() if usual else 0 :]
