"""Summaries and problems as the plain data that the caches hold, and back."""

from __future__ import annotations

from dataclasses import fields

from gitthreads.model import Problem, Status, Summary, Wait
from gitthreads.times import instant

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_STATUSES = {status.value: status for status in Status}
SUMMARY_FIELDS = tuple(field.name for field in fields(Summary))


def summaries(*views: dict[str, Any]) -> list[Summary]:
    """The threads in these views, most recently active first and undated ones last."""
    rows = sorted(row for view in views for row in view.values())
    return [summary_from(row) for row in rows]


def problems_in(view: dict[str, Any]) -> list[Problem]:
    return [Problem(path, *details) for path, details in sorted(view.items())]


def summary_row(thread: Summary) -> tuple[object, ...]:
    values = {name: getattr(thread, name) for name in SUMMARY_FIELDS}
    values |= {"status": thread.status.value, "wait": vars(thread.wait) if thread.wait else None}
    return (-instant(thread.last_activity), thread.path, tuple(values.values()))


def summary_from(row: tuple[Any, ...]) -> Summary:
    values = dict(zip(SUMMARY_FIELDS, row[2], strict=True))
    values["status"] = _STATUSES[values["status"]]
    if values["wait"]:
        values["wait"] = Wait(**values["wait"])
    summary = object.__new__(Summary)  # a frozen __init__ is slow for 10,000 rows
    object.__setattr__(summary, "__dict__", values)
    return summary
