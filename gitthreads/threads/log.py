"""Choosing entries, in one thread or across all of them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from gitthreads import times
from gitthreads.errors import FileError, UsageError
from gitthreads.knowledge.standing import as_it_stands
from gitthreads.knowledge.statement import Statement
from gitthreads.model import ENTRY_TYPES, KIND_TYPES, Entry, Results, Summary, Thread, problem_of
from gitthreads.sources import threads
from gitthreads.sources.others import YOURS
from gitthreads.store.dates import Dates, with_dates
from gitthreads.store.reading import load
from gitthreads.threads.listing import Filter, listing_of
from gitthreads.threads.reading import get_thread, recorded_elsewhere, statements_for
from gitthreads.threads.store import ThreadStore, warn_if_incomplete

_DAYS_AGO = {"today": 0, "yesterday": 1}


@dataclass(frozen=True)
class LogEntry:
    """An entry with its thread. Its `statement` says what became of it."""

    thread: Summary
    entry: Entry
    statement: Statement

    @property
    def kind(self) -> str:
        return self.statement.kind

    @property
    def corrected_by(self) -> tuple[int, ...]:
        return self.statement.settled_by if self.statement.state == "corrected" else ()

    @property
    def done_by(self) -> int | None:
        return (
            min(self.statement.settled_by, default=None) if self.statement.state == "done" else None
        )

    @property
    def disputed(self) -> bool:
        return self.statement.disputed

    def to_json(self) -> dict[str, object]:
        return {
            "thread": self.thread.id,
            "title": self.thread.title,
            **self.entry.to_json(),
            "id": self.statement.id,
            "kind": self.kind,
            **({"origin": origin} if (origin := self.statement.origin) else {}),
            "state": self.statement.state,
            "superseded_by": self.statement.superseded_by,
            "corrected_by": list(self.corrected_by),
            "done_by": self.done_by,
            "disputed": self.disputed,
        }


def select_entries(
    thread: Thread,
    statements: list[Statement],
    types: str | Iterable[str] = (),
    last: int | None = None,
) -> list[LogEntry]:
    """The thread's entries, oldest first. Asking for types adds what was typed by hand."""
    wanted = _kinds(types)
    _check_count(last)
    rows = [
        LogEntry(thread, _as_entry(one), one)
        for one in statements[len(thread.entries) :]
        if one.kind in wanted - {"note"} and (one.stands or one.settled_by)
    ]
    rows += [
        LogEntry(thread, entry, one)
        for entry, one in zip(thread.entries, statements, strict=False)
        if not wanted or not wanted.isdisjoint((entry.kind, one.kind))
    ]
    return rows if last is None else rows[max(0, len(rows) - last) :]


def read_log(
    store: ThreadStore,
    ref: str | None = None,
    *,
    type: str | Iterable[str] = (),
    since: str | None = None,
    author: str | None = None,
    tags: Iterable[str] = (),
    limit: int | None = None,
) -> Results[LogEntry]:
    """The entries of one thread or of all, newest first."""
    kinds, wanted = _kinds(type), Filter("all", tags=tags)
    _check_count(limit)
    start = None if since is None else _moment(since)
    by_author = re.compile(rf"(?i)(?<![\w-]){re.escape((author or '').strip())}(?![\w-])")
    index, dates = store.index(threads, *YOURS), Dates(store.repository)
    if ref is None:
        summaries: Results[Summary] = listing_of(index, wanted)
        warn_if_incomplete(store, index, summaries.problems)
    else:
        summaries = Results(filter(wanted.matches, [get_thread(store, ref)]))
    if kinds:
        summaries[:] = with_dates(store.repository, summaries)
        summaries.sort(key=lambda summary: -times.instant(summary.last_activity))
    found: list[LogEntry] = []
    for summary in summaries:
        # A thread's last activity may be only a date, so allow for the rest of that day.
        newest = times.instant(summary.last_activity) + 2 * 86_400
        if limit and len(found) >= limit:
            found = _newest_first(found)[:limit]
            if newest < times.instant(found[-1].entry.timestamp):
                break
        if not (summary.entry_count or kinds) or (start and newest < start.timestamp()):
            continue
        try:
            thread = summary if isinstance(summary, Thread) else _loaded(store, summary.path)
        except FileError as error:
            summaries.problems.append(problem_of(error, summary.path))
            continue
        if thread is None:
            continue
        statements = statements_for(store, thread, index.successors, dates)
        found += [
            row
            for row in select_entries(as_it_stands(thread, statements), statements, kinds)
            if (not author or by_author.search(row.entry.author))
            and (not start or is_since(row.entry.timestamp, start))
        ]
    if ref is None and not author:
        recorded = (
            LogEntry(record, _as_entry(one), one)
            for record, one in recorded_elsewhere(store, kinds - {"note"})
            if wanted.matches(record)
        )
        found += [row for row in recorded if not start or is_since(row.entry.timestamp, start)]
    return Results(_newest_first(found)[: limit or None], summaries.problems)


def _loaded(store: ThreadStore, path: str) -> Thread | None:
    document = load(store.repository, path)
    return document.thread if document else None


def _as_entry(typed: Statement) -> Entry:
    """It has the number 0."""
    return Entry(
        timestamp=typed.date,
        author="unknown",
        type=KIND_TYPES.get(typed.kind, typed.kind),
        content=typed.text,
        attributes={"kind": typed.kind} if typed.kind in KIND_TYPES else {},
        prose=True,
    )


def _newest_first(rows: list[LogEntry]) -> list[LogEntry]:
    return sorted(
        rows,
        key=lambda row: (
            -times.instant(row.entry.timestamp),
            row.thread.id,
            -row.entry.number,
            row.statement.rank,
        ),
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


def is_since(written: str | None, start: datetime) -> bool:
    """A date with no time counts if any of that day does."""
    if ":" not in (written or ""):
        return (times.find_date(written) or "") >= start.date().isoformat()
    return times.instant(written) >= start.timestamp()
