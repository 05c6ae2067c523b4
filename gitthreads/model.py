"""Threads and entries as values, the same for every file format. No I/O."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple, TypeVar

from gitthreads import times
from gitthreads.errors import GitthreadsError, located
from gitthreads.text import store_label

ENTRY_TYPES = ("note", "decision", "finding", "question", "resolution")
# Each is stored as its type plus a `kind` attribute, so that the KT schema holds.
KIND_TYPES = {"next": "note", "dead-end": "finding", "constraint": "decision"}
# On the note that records a new title: a hash of the old one.
FORMER_TITLE = "former_title"
# On the first entry of a thread typed by hand: the day of its last update, which that replaces.
FORMER_UPDATE = "former_update"
WAIT_FIELDS = ("id", "what", "why", "predicate", "opened_at", "expected_by", "owner")
CLOSING_FIELDS = ("closed_at", "closed_reason")

_Item = TypeVar("_Item")
_compact_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def short_hash(text: str) -> str:
    from hashlib import sha256  # it loads OpenSSL, which no reader of the index needs

    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:7]


class Status(StrEnum):
    OPEN = "open"
    IN_PROGRESS = "in_progress"
    RESOLVED = "resolved"


@dataclass(frozen=True, kw_only=True)
class Wait:
    """What a thread waits for, as declared. `problem` says why its predicate cannot be read."""

    id: str | None = None
    what: str | None = None
    why: str | None = None
    predicate: str | None = None
    opened_at: str | None = None
    expected_by: str | None = None
    owner: str | None = None
    closed_at: str | None = None
    closed_reason: str | None = None
    problem: str | None = None

    @property
    def deadline(self) -> datetime | None:
        """None when it cannot be worked out, which counts as overdue."""
        return times.deadline(self.expected_by, self.opened_at)

    @property
    def overdue(self) -> bool:
        return times.is_overdue(self.expected_by, self.opened_at)

    def to_json(self) -> dict[str, object]:
        names = [*WAIT_FIELDS, *(name for name in CLOSING_FIELDS if getattr(self, name))]
        return {name: getattr(self, name) for name in names}


@dataclass(frozen=True, kw_only=True)
class Summary:
    """A thread as listings show it.

    `created` and `updated` are dates; `opened` and `last_activity` are as exact as the file is.
    """

    id: str
    title: str
    format: str
    status: Status
    tags: tuple[str, ...]
    created: str | None
    updated: str | None
    opened: str | None
    last_activity: str | None
    entry_count: int
    path: str
    wait: Wait | None
    resolution: str | None
    references: tuple[str, ...]
    typed_lines: int = 0  # the length of a markdown file with one entry at most
    label: str = ""  # such as `paused`, for work that another tool keeps and that is no thread
    disputed: bool = False  # whether another resolution stands beside `resolution`

    @property
    def active(self) -> bool:
        return self.status != Status.RESOLVED

    @property
    def store(self) -> str:
        """The label of the store that has it. Empty for this checkout."""
        return store_label(self.id, self.path)

    @property
    def last_active_on(self) -> str | None:
        return self.updated or self.created

    def to_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "title": self.title,
            "format": self.format,
            "status": self.status.value,
            "tags": list(self.tags),
            "created": self.created,
            "updated": self.updated,
            "entry_count": self.entry_count,
            "path": self.path,
            "wait": self.wait.to_json() if self.wait else None,
            **({"store": self.store} if self.store else {}),
            **({"disputed": True} if self.disputed else {}),
        }


@dataclass(eq=False, repr=False)
class Problem:
    """A file that could not be read."""

    path: str
    line: int | None
    cause: str
    hint: str | None

    def __str__(self) -> str:
        return located(self.cause, self.path, self.line)

    def __repr__(self) -> str:
        return f"Problem({str(self)!r})"

    def to_json(self) -> dict[str, object]:
        return {"path": self.path, "line": self.line, "message": str(self)}


def problem_of(error: GitthreadsError, path: str | None = None) -> Problem:
    """The error as something to list. `path` replaces the error's own."""
    return Problem(path or error.path or "", error.line, error.message, error.hint)


class Results(list[_Item]):
    """What was found. `problems` lists the files that could not be read, which may hold more."""

    def __init__(self, items: Iterable[_Item], problems: Iterable[Problem] = ()) -> None:
        super().__init__(items)
        self.problems = list(problems)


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


class Question(NamedTuple):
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
    # The thread as its file has it, if corrections have changed its resolution or questions.
    as_written: Thread | None = field(default=None, compare=False, repr=False)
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


def typed_by(thread: Thread) -> str | None:
    """The day by which its text was typed, if an entry has recorded that."""
    days = (str(entry.attributes.get(FORMER_UPDATE, "")) for entry in thread.entries)
    return min(filter(None, map(times.find_date, filter(None, days))), default=None)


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
