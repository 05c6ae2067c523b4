"""What a file holds that its `Thread` does not, for a reader that must lose none of it."""

import json
import re
from dataclasses import astuple
from typing import NamedTuple

from gitthreads import times
from gitthreads.formats.document import Document
from gitthreads.formats.markdown.document import MarkdownDocument
from gitthreads.formats.markdown.layout import CREATED, UPDATED, front_keys
from gitthreads.formats.markdown.prose import is_placeholder
from gitthreads.model import CLOSING_FIELDS, WAIT_FIELDS, Thread
from gitthreads.secrets import mask
from gitthreads.text import bare_words

_WORDS = "closed,status,tags,title,thread,slug,context,resolution,sessions,session,open questions"
_LABELS = (*CREATED, *UPDATED, *_WORDS.split(","), "next steps")
_KEYS = {*front_keys(_LABELS), *WAIT_FIELDS, *CLOSING_FIELDS}
# The attributes that gitthreads writes on an entry.
_OURS = re.compile(
    "(acks|agent|answers|applies-to|buffered|confirms|corrects|done|duplicate|duplicate_of|edited"
    "|escaped|file|forbid|forbid-command|former_title|former_update|kept|kind|nesting|no-edit"
    "|renamed_from|reopens|requires|retires|settles|to|uid|was)[0-9]*"
)
_LABEL = re.compile(rf"(?i)^\W*(?:{'|'.join(_LABELS)})\b(?:\W+\d{{4}}-\d\d-\d\d$)?")
# A time of day, a ticked box, and the comments that hold ids.
_NOT_WORDS = r"T?\d\d:\d\d[\d:.+Z-]*|\[[xX]\]|(?:uid|thread) [0-9a-f]{7,}\b"


class Remainder(NamedTuple):
    """`fields` are keys of the front matter or JSON, and `lines` such as a remark on a date."""

    fields: list[tuple[str, list[str]]]
    lines: list[str]


def remainder_of(document: Document) -> Remainder:
    """It is masked here, since a secret is known by the key or the lines around it."""
    text = mask("\n".join(texts_of(document.thread)))
    held = bare_words(text)
    values = {key: value for key, value in document.values.items() if key != "entries"}
    if isinstance(document, MarkdownDocument) and (front := document.front):
        # The YAML reader keeps no value that is nested.
        values |= {key: front.written(key) for key, value in values.items() if _is_nested(value)}
    for entry in document.entries:
        foreign = (name for name in entry.attributes if not _OURS.fullmatch(name))
        values |= {f"entry {entry.number}, {name}": entry.attributes[name] for name in foreign}
    fields = [
        (key, items)
        for key, value in values.items()
        if (items := _listed(key, value))
        if key not in _KEYS or not all(_is_in(item, held) for item in items)
    ]
    if not isinstance(document, MarkdownDocument):
        return Remainder(fields, [])
    held += "".join(bare_words(item) for _, items in fields for item in items)
    comments = (document.lines[at].partition("# ")[2] for at in document.outline.skipped)
    written = mask("\n".join([*comments, *document.outline.prose(0, len(document.lines))]))
    whole_lines = set(text.split("\n"))
    lines = [
        line.lstrip("# ")
        for line in written.split("\n")
        if line and line not in whole_lines and not _is_in(_LABEL.sub("", line), held)
        if "<!--" in line or not is_placeholder(line)
    ]
    return Remainder(fields, lines)


def texts_of(thread: Thread) -> list[str]:
    """All but the entries that gitthreads wrote."""
    texts = (
        *(thread.id, thread.title, thread.status_as_written, *thread.tags, thread.resolution),
        *(thread.context_heading, thread.context, thread.next_steps_heading, thread.next_steps),
        *(text for section in thread.sections for text in section),
        *(question.text for question in thread.questions),
        *(entry.content for entry in thread.entries if entry.prose),
        *(astuple(thread.wait) if thread.wait else ()),
    )
    return [text for text in texts if text]


def _is_in(text: str, held: str) -> bool:
    """Whether its words are, apart from a date, which the thread has if it matters."""
    if bare_words(text) in held:
        return True
    if found := times.locate_date(text):
        text = text[: found[1]] + text[found[2] :]
    return bare_words(re.sub(_NOT_WORDS, "", text)) in held


def _is_nested(value: object) -> bool:
    items = value if isinstance(value, list) else [value]
    return not all(isinstance(item, str) for item in items)


def _listed(key: str, value: object) -> list[str]:
    items = (
        one for one in (value if isinstance(value, list) else [value]) if one not in (None, "")
    )
    texts = (one if isinstance(one, str) else json.dumps(one, ensure_ascii=False) for one in items)
    return [mask(f"{key}: {text}").removeprefix(f"{mask(key)}: ") for text in texts]
