"""Which threads a thread says that it supersedes."""

import re
from collections import Counter

from gitthreads.formats.document import Document
from gitthreads.knowledge.statement import Statement
from gitthreads.knowledge.successors import copy_name

_SUPERSEDES = r"(?i)\bsupersedes\b[*_]*(:?)[*_ ]*(.*(?:\n\s*- .*)*)"
_SUPERSEDED = r"(?im)^[\s>*_-]*superseded[ _-]by\b[*_: ]*+(?!none|null|n/a|~|\"\"|\[\])\S"
_HEADER_CHARS = 1200
_ARCHIVES = ("resolved/", "archive", "closed/")


def superseded_names(document: Document, statements: list[Statement]) -> list[str]:
    """The threads that this one supersedes, and its own id if it says that it is superseded."""
    thread, text, names = document.thread, document.source.text, []
    if not thread.active and "/" in thread.id and thread.id.startswith(_ARCHIVES):
        names.append(copy_name(thread.id.rpartition("/")[2], thread.created))
    if "supersede" in text.lower():
        status = (thread.status_as_written or "").lower()
        if status.startswith("superseded") or re.search(_SUPERSEDED, text[:_HEADER_CHARS]):
            names.append(thread.id)
        claimed = Counter(name for name in _named_in(text) if name != thread.id)
        withdrawn = (one for one in statements if one.is_withdrawn)
        claimed -= Counter(n for one in withdrawn for n in _named_in(one.markdown or one.text))
        names += claimed
    return names


def _named_in(text: str) -> list[str]:
    """In a sentence, as opposed to after `Supersedes:`, only what looks like a name counts."""
    names = []
    for is_label, value in re.findall(_SUPERSEDES, text):
        value = value if is_label and value[:1] == "\n" else value.partition("\n")[0]
        value = re.split(r"\. |; | \(| — ", value[:500])[0]
        for mark, word in re.findall(r"([`\[]?)([\w./-]+)", value):
            name = word.rstrip(".").removesuffix(".md").rpartition("/")[2]
            is_whole_value = is_label and (
                " " not in value.strip() or "," in value or "\n" in value
            )
            if name and (is_whole_value or mark or "-" in name or ".md" in word):
                names.append(name)
    return names
