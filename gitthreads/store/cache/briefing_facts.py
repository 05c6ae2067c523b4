"""What a briefing needs to know about every thread without opening it."""

from __future__ import annotations

import re

from gitthreads.formats.document import Document
from gitthreads.store.paths import SILVER_FOLDER
from gitthreads.store.successors import copy_name
from gitthreads.times import instant

_SUPERSEDES = r"(?i)\bsupersedes\b[*_]*(:?)[*_ ]*(.*(?:\n\s*- .*)*)"
_SUPERSEDED = r"(?im)^[\s>*_-]*superseded[ _-]by\b[*_: ]*+(?!none|null|n/a|~|\"\"|\[\])\S"
_HEADER_CHARS = 1200
_ARCHIVES = tuple(f"{SILVER_FOLDER}/{name}" for name in ("resolved/", "archive", "closed/"))


def briefing_facts(document: Document) -> dict[str, object]:
    """The file's values in the `constraints` and `supersedes` views."""
    facts: dict[str, object] = {}
    summary = document.summary
    count = 0
    if any(entry.attributes.get("kind") == "constraint" for entry in document.entries):
        from gitthreads.knowledge.standing import Standing

        count = len(Standing(document.thread).constraints)
    if not summary.active:
        from gitthreads.knowledge.prose.section_kinds import outlasts_thread

        count += sum(map(outlasts_thread, document.heading_texts()))
    if count:
        facts["constraints"] = (-instant(summary.last_activity), count)
    if names := superseded_names(document):
        facts["supersedes"] = names
    return facts


def superseded_names(document: Document) -> list[str]:
    """The threads that this one supersedes, and its own id if it says that it is superseded."""
    summary, text, names = document.summary, document.source.text, []
    if not summary.active and summary.path.startswith(_ARCHIVES):
        names.append(copy_name(summary.id.rpartition("/")[2], summary.created))
    if "upersede" in text or "UPERSEDE" in text:
        status = (document.thread.status_as_written or "").lower()
        if status.startswith("superseded") or re.search(_SUPERSEDED, text[:_HEADER_CHARS]):
            names.append(summary.id)
        names += [name for name in _named_in(text) if name != summary.id]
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
