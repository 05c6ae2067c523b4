"""The index's plain data as the model's values. Hooks do without, so it is apart from `Index`."""

from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from gitthreads.index.index import Index
from gitthreads.index.source import Source
from gitthreads.model import Problem, Status, Summary, Wait

_NAMES = tuple(field.name for field in fields(Summary))
_STATUSES = {status.value: status for status in Status}


def summaries(
    index: Index, source: Source, statuses: Iterable[Status] = Status, limit: int = -1
) -> list[Summary]:
    """The most recently active first, and undated ones last."""
    wanted = ", ".join(f"'{status}'" for status in statuses)
    rows = index.fields(f"source = ? AND status IN ({wanted})", source.NAME, limit=limit)
    return list(map(summary_from, rows))


def summaries_at(index: Index, paths: Iterable[str]) -> list[Summary]:
    """In the order of the paths."""
    wanted = list(paths)
    return index.query(lambda _: [one for f in index.files(wanted) for one in _of_file(index, f)])


def summary_of(index: Index, file: int) -> Summary:
    return _of_file(index, file)[0]


def problems(index: Index, source: Source | None = None) -> list[Problem]:
    return [Problem(path, *details) for path, details in sorted(index.failures(source).items())]


def summary_fields(thread: Summary) -> dict[str, Any]:
    values = {name: getattr(thread, name) for name in _NAMES}
    return values | {"status": thread.status.value, "wait": thread.wait and vars(thread.wait)}


def summary_from(values: dict[str, Any]) -> Summary:
    values["status"] = _STATUSES[values["status"]]
    values["wait"] = values["wait"] and Wait(**values["wait"])
    summary = object.__new__(Summary)  # a frozen `__init__` is a tenth of a large listing's time
    vars(summary).update(values)
    return summary


def _of_file(index: Index, file: int) -> list[Summary]:
    return list(map(summary_from, index.fields("file = ?", file)))
