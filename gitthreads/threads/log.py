"""Choosing entries, in one thread or across all of them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta

from gitthreads import times
from gitthreads.errors import FileError, UsageError
from gitthreads.knowledge.standing import Standing
from gitthreads.model import (
    ENTRY_TYPES,
    KIND_TYPES,
    Entry,
    Problem,
    Results,
    Summary,
    Thread,
    problem_of,
)
from gitthreads.store.reading import load
from gitthreads.threads.dates import with_dates
from gitthreads.threads.listing import Filter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.threads.store import ThreadStore

_DAYS_AGO = {"today": 0, "yesterday": 1}
_TYPED = ("constraint", "decision", "dead-end", "next")


@dataclass(frozen=True)
class LogEntry:
    """An entry, with its thread and what became of it. A note that corrects takes on a `kind`."""

    thread: Summary
    entry: Entry
    kind: str
    corrected_by: tuple[int, ...]
    done_by: int | None
    disputed: bool

    def to_json(self) -> dict[str, object]:
        return {
            "thread": self.thread.id,
            "title": self.thread.title,
            **self.entry.to_json(),
            "kind": self.kind,
            "corrected_by": list(self.corrected_by),
            "done_by": self.done_by,
            "disputed": self.disputed,
        }


def select_entries(
    thread: Thread, types: str | Iterable[str] = (), last: int | None = None
) -> list[LogEntry]:
    """The thread's entries of these types, oldest first."""
    wanted = _kinds(types)
    _check_count(last)
    standing = Standing(thread)
    disputed = standing.disputed
    chosen = [
        entry
        for entry in thread.entries
        if not wanted or not wanted.isdisjoint((entry.kind, standing.kind_of(entry)))
    ]
    return [
        LogEntry(
            thread,
            entry,
            standing.kind_of(entry),
            tuple(later.number for later in standing.latest(entry) if later is not entry),
            done.number if (done := standing.done_by(entry)) else None,
            entry.number in disputed,
        )
        for entry in (chosen if last is None else chosen[max(0, len(chosen) - last) :])
    ]


def read_log(
    store: ThreadStore,
    ref: str | None,
    *,
    types: str | Iterable[str],
    since: str | None,
    author: str | None,
    tags: Iterable[str],
    limit: int | None,
) -> Results[LogEntry]:
    kinds = _kinds(types)
    _check_count(limit)
    start = None if since is None else _moment(since)
    by_author = re.compile(rf"(?i)(?<![\w-]){re.escape((author or '').strip())}(?![\w-])")
    problems: list[Problem] = []
    summaries: list[Summary]
    if ref is None:
        summaries = listing = store.list("all", tags=tags)
        problems += listing.problems
    else:
        summaries = list(filter(Filter("all", tags=tags).matches, [store.get(ref)]))
    if typed := [kind for kind in _TYPED if kind in kinds]:
        summaries = with_dates(store.repository, summaries)
        summaries.sort(key=lambda summary: -times.instant(summary.last_activity))
    found: list[LogEntry] = []
    for summary in summaries:
        # A thread's last activity may be only a date, so allow for the rest of that day.
        newest = times.instant(summary.last_activity) + 2 * 86_400
        if limit and len(found) >= limit:
            found = _newest_first(found)[:limit]
            if newest < times.instant(found[-1].entry.timestamp):
                break
        if not (summary.entry_count or typed) or (start and newest < start.timestamp()):
            continue
        try:
            document = load(store.repository, summary.path)
        except FileError as error:
            problems.append(problem_of(error, summary.path))
            continue
        if document is None:
            continue
        thread = document.thread
        found += [
            row
            for row in (*select_entries(thread, kinds), *_typed_rows(thread, typed, summary))
            if (not author or by_author.search(row.entry.author))
            and (not start or _is_since(row.entry, start))
        ]
    return Results(_newest_first(found)[: limit or None], problems)


def _typed_rows(thread: Thread, kinds: list[str], dated: Summary) -> Iterator[LogEntry]:
    """What was typed by hand, as entries numbered 0 and dated by their heading or their thread."""
    if not kinds:
        return
    from gitthreads.knowledge.prose.points import TypedPoints

    typed = TypedPoints(thread)
    last = dated.last_active_on or ""
    for kind in kinds:
        for text in typed.standing(kind):
            entry = Entry(
                timestamp=min(typed.date_of(text), last) or dated.created or last or None,
                author="unknown",
                type=KIND_TYPES.get(kind, kind),
                content=text,
                attributes={"kind": kind} if kind in KIND_TYPES else {},
                prose=True,
            )
            yield LogEntry(thread, entry, kind, (), None, False)


def _newest_first(rows: list[LogEntry]) -> list[LogEntry]:
    return sorted(
        rows,
        key=lambda row: (-times.instant(row.entry.timestamp), row.thread.id, -row.entry.number),
    )


def _kinds(types: str | Iterable[str]) -> set[str]:
    """A constraint is also a decision, and a dead end a finding."""
    kinds = {types} if isinstance(types, str) else set(types)
    if unknown := sorted(kinds - {*ENTRY_TYPES, *KIND_TYPES}):
        hint = f"use {', '.join([*ENTRY_TYPES, *KIND_TYPES])}"
        raise UsageError(f"no such type: {unknown[0]}", hint=hint)
    return kinds | {kind for kind, type in KIND_TYPES.items() if type in kinds - {"note"}}


def _check_count(count: int | None) -> None:
    if count is not None and count < 0:
        raise UsageError("the number of entries cannot be negative")


def _moment(since: str) -> datetime:
    now, word = times.now(), since.strip().lower()
    try:
        if word in _DAYS_AGO:
            return now.replace(hour=0, minute=0, second=0) - timedelta(days=_DAYS_AGO[word])
        if (span := times.parse_duration(word)) is not None:
            return now - span
        if moment := times.parse_timestamp(since) or times.parse_timestamp(
            times.find_date(since) or ""
        ):
            return moment.astimezone()
    except (OverflowError, ValueError):
        pass  # before the year 1
    raise UsageError(
        f"cannot read {since!r} as a time",
        hint="use a date (2026-12-21), an ISO 8601 time, yesterday, or a span such as 2h, 7d or 2w",
    )


def _is_since(entry: Entry, start: datetime) -> bool:
    if ":" not in (entry.timestamp or ""):
        return (entry.date or "") >= start.date().isoformat()
    return times.instant(entry.timestamp) >= start.timestamp()
