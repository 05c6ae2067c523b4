"""Threads and entries as values, the same for every file format. No I/O."""

from __future__ import annotations

import json
from collections import namedtuple
from dataclasses import dataclass, field
from functools import cached_property

from gitthreads import times
from gitthreads.summary import CLOSING_FIELDS as CLOSING_FIELDS
from gitthreads.summary import WAIT_FIELDS as WAIT_FIELDS
from gitthreads.summary import Problem as Problem
from gitthreads.summary import Results as Results
from gitthreads.summary import Status as Status
from gitthreads.summary import Summary as Summary
from gitthreads.summary import Wait as Wait
from gitthreads.summary import problem_of as problem_of

ENTRY_TYPES = ("note", "decision", "finding", "question", "resolution")
# Each is stored as its type plus a `kind` attribute, so that the KT schema holds.
KIND_TYPES = {"next": "note", "dead-end": "finding", "constraint": "decision"}
# On the note that records a new title: a hash of the old one.
FORMER_TITLE = "former_title"
_compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def short_hash(text: str) -> str:
    from hashlib import sha256  # takes 3 ms, and a listing needs no hash

    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:7]


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One thing said in a thread. `prose` marks free text typed under a Session heading."""

    timestamp: str | None
    author: str
    type: str
    content: str
    attributes: dict[str, object] = field(default_factory=dict, hash=False)
    number: int = field(default=0, compare=False)  # a merge can move an entry
    prose: bool = False
    anchors: str = ""  # what finds the targets of its links once their text has changed

    @cached_property
    def id(self) -> str:
        """A hash of the entry. Links use it, since the number changes when branches merge."""
        content = self.content.replace("\r\n", "\n")
        attributes = sorted(self.stored_attributes.items())
        return short_hash(
            _compact_json([self.timestamp, self.author, self.type, content, attributes])
        )

    @property
    def stored_attributes(self) -> dict[str, object]:
        return {**self.attributes, "anchors": self.anchors} if self.anchors else self.attributes

    def targets(self, attribute: str) -> list[str]:
        """The ids that the entries named by a link have today. An unknown id stays as written."""
        value = self.attributes.get(attribute)
        names = list(map(str, value)) if isinstance(value, list) else str(value or "").split()
        follow = vars(self).get("_follow")  # set by formats.links when a file is parsed
        return [follow(self, name) for name in names] if follow else names

    @property
    def kind(self) -> str:
        """`next`, `dead-end` or `constraint`, else the type."""
        kind = self.attributes.get("kind")
        return kind if isinstance(kind, str) and kind in KIND_TYPES else self.type

    @property
    def date(self) -> str | None:
        return times.find_date(self.timestamp)

    def to_json(self) -> dict[str, object]:
        names = ("number", "id", "timestamp", "author", "type", "kind", "content", "attributes")
        return {name: getattr(self, name) for name in names}


class Question(namedtuple("Question", "id text open")):
    """Something that a thread asks. Its id stays the same as others are asked and answered."""

    id: str
    text: str
    open: bool


@dataclass(frozen=True, kw_only=True)
class Thread(Summary):
    """A whole thread. `sections` holds (name, text) for the parts typed by hand."""

    context: str
    entries: tuple[Entry, ...]
    open_questions: tuple[str, ...]
    status_as_written: str | None
    next_steps: str = ""
    sections: tuple[tuple[str, str], ...] = ()
    questions: tuple[Question, ...] = ()  # the answered ones too
    context_heading: str = ""
    next_steps_heading: str = ""
    uids: tuple[str, ...] = ()  # one from its opening; more once a merge has united namesakes

    def linked_by(self, attribute: str) -> dict[str, Entry]:
        """For each entry id that `attribute` names, the last entry that names it."""
        return {target: entry for entry in self.entries for target in entry.targets(attribute)}

    def to_json(self) -> dict[str, object]:
        return {
            **super().to_json(),
            "status_as_written": self.status_as_written,
            "context": self.context,
            "open_questions": list(self.open_questions),
            "questions": [question._asdict() for question in self.questions],
            "resolution": self.resolution,
            "references": list(self.references),
            "entries": [entry.to_json() for entry in self.entries],
            "next_steps": self.next_steps,
            "sections": [{"name": name, "text": text} for name, text in self.sections],
        }


def standing_resolutions(entries: tuple[Entry, ...] | list[Entry]) -> list[Entry]:
    """The resolution entries that no later entry has reopened."""
    reopened = {
        target
        for entry in entries
        if "reopens" in entry.attributes
        for target in entry.targets("reopens")
    }
    resolutions = [entry for entry in entries if entry.type == "resolution"]
    return [entry for entry in resolutions if not reopened or entry.id not in reopened]


def corrections(thread: Thread) -> dict[str, Entry]:
    """For each corrected entry's id, its latest correction."""
    direct = thread.linked_by("corrects")
    final: dict[str, Entry] = {}
    # Newest first, since a correction comes after what it corrects.
    for entry in reversed(thread.entries if direct else ()):
        if correction := direct.get(entry.id):
            final[entry.id] = final.get(correction.id, correction)
    return final
