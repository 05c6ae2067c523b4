"""Which threads a thread says that it supersedes."""

import re
from collections.abc import Iterator

from gitthreads.formats.document import Document
from gitthreads.formats.fields import read_tags
from gitthreads.knowledge.statement import Statement
from gitthreads.knowledge.successors import copy_name

_LABEL = r"(?i)\bsupersedes[*_]*:[*_ ]*(\S.*|(?:\n\s*- .*)+)"
# The thread must be its subject, which it is not in "Not sure whether this supersedes it".
_SENTENCE = (
    r"(?i)(?:^|[.;:,(—]|\band)[\s*_-]*(?:it |which |this (?:thread |one |plan )?)?"
    r"supersedes[*_]* (?=((?:[^.?]|\.\S){0,500}+)(?!\?))"
)
_SUPERSEDED = r"(?im)^[\s>*_-]*superseded[ _-]by\b[*_: ]*+(?!none|null|n/a|~|\"\"|\[\])\S"
_NOT_CLAIMS = ("question", "next", "blocker", "dead-end")
_ARCHIVES = ("resolved/", "archive", "closed/")


def superseded_names(document: Document, statements: list[Statement]) -> list[str]:
    """The threads that this one supersedes, and its own id if it says that it is superseded."""
    thread, names = document.thread, []
    if not thread.active and "/" in thread.id and thread.id.startswith(_ARCHIVES):
        names.append(copy_name(thread.id.rpartition("/")[2], thread.created))
    if "supersede" not in document.source.text.lower():
        return names
    fields = [f"{key}: {', '.join(read_tags(value))}" for key, value in document.values.items()]
    said = [one for one in statements if _may_claim(one)]
    about_itself = [*fields, *(one.markdown or one.text for one in said if _is_about_thread(one))]
    status = (thread.status_as_written or "").lower()
    if status.startswith("superseded") or any(re.search(_SUPERSEDED, t) for t in about_itself):
        names.append(thread.id)
    texts = [*fields, thread.title, *(one.markdown or one.text for one in said)]
    claimed = dict.fromkeys(name for text in texts for name in _named_in(text))
    return [*names, *(name for name in claimed if name != thread.id)]


def _may_claim(one: Statement) -> bool:
    is_part = "in_entry" in one.attributes
    return not (one.is_withdrawn or one.is_bookkeeping or is_part or one.kind in _NOT_CLAIMS)


def _is_about_thread(one: Statement) -> bool:
    """As opposed to a "Superseded by" under one of its decisions."""
    is_header = not one.entry and one.heading.lower() in ("", "status")
    return one.stands and (is_header or one.kind == "resolution" or "context" in one.attributes)


def _named_in(text: str) -> Iterator[str]:
    for value in re.findall(_LABEL, text):
        yield from _names(value, is_label=True)
    for value in re.findall(_SENTENCE, " ".join(text.split())):
        yield from _names(value, is_label=False)


def _names(value: str, *, is_label: bool) -> Iterator[str]:
    """In a sentence, as opposed to after `Supersedes:`, only what looks like a name counts."""
    value = re.split(r"\. |; | \(| — ", value[:500])[0]
    is_whole_value = is_label and (" " not in value.strip() or "," in value or "\n" in value)
    for mark, word in re.findall(r"([`\[]?)([\w./-]+)", value):
        name = word.rstrip(".").removesuffix(".md").rpartition("/")[2]
        if name.strip("-") and (is_whole_value or mark or "-" in name or ".md" in word):
            yield name
