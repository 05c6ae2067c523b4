"""The part of the model that listings need. `model` has the rest, and exports these names too.

They are apart because Python takes a tenth of its start-up time to make each dataclass.
"""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from gitthreads import times
from gitthreads.errors import GitthreadsError, located

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from datetime import datetime
    from typing import TypeVar

    _Item = TypeVar("_Item")

WAIT_FIELDS = ("id", "what", "why", "predicate", "opened_at", "expected_by", "owner")
CLOSING_FIELDS = ("closed_at", "closed_reason")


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

    @property
    def active(self) -> bool:
        return self.status != Status.RESOLVED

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


class Results(list["_Item"]):
    """What was found. `problems` lists the files that could not be read, which may hold more."""

    def __init__(self, items: Iterable[_Item], problems: Iterable[Problem] = ()) -> None:
        super().__init__(items)
        self.problems = list(problems)
