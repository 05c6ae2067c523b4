"""Dates for threads that state none: from the file's name, from git, or else from the file."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import date
from functools import cached_property
from typing import TypeVar

from gitthreads import times
from gitthreads.errors import GitthreadsError
from gitthreads.git.history_key import history_key
from gitthreads.git.process import ask
from gitthreads.git.refs import resolve_commit
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.knowledge.statement import Statement
from gitthreads.model import Summary, Thread, typed_by
from gitthreads.store import paths

_Thread = TypeVar("_Thread", bound=Summary)
_WATCHED = (*paths.FOLDERS, "*.continue-here.md", ".planning/*HANDOFF.json", ".planning/*debug/*")


class Dates:
    """If git takes over `seconds`, a date that needs it is None."""

    def __init__(self, repository: Repository, seconds: float | None = None) -> None:
        self._repository = repository
        self._seconds = seconds

    def of(self, path: str) -> tuple[str | None, str | None]:
        """The first and last day of the thread at this path."""
        if day := times.find_date(path):
            return day, day
        if self._committed is None and self._seconds is not None:
            return None, None
        return (self._committed or {}).get(path) or (None, _saved_on(self._repository, path))

    def fill_in(self, statements: Iterable[Statement]) -> list[Statement]:
        """One that nothing in its file dates gets the thread's first day."""
        return [
            one
            if one.date or not one.id or one.kind == "rule" or one.origin
            else one._replace(date=self._first_day(one))
            for one in statements
        ]

    def _first_day(self, statement: Statement) -> str | None:
        first, last = self.of(statement.path)
        return min(
            filter(None, [first or last, statement.attributes.get("not_after")]), default=None
        )

    @cached_property
    def _committed(self) -> dict[str, tuple[str, str]] | None:
        return _commit_dates(self._repository, self._seconds)


def with_dates(repository: Repository, threads: Sequence[_Thread]) -> list[_Thread]:
    """The threads in the same order, for showing. One that has a date is left as it is."""
    dates, dated = Dates(repository), list(threads)
    for at, thread in enumerate(threads):
        if thread.created or thread.updated:
            continue
        first, last = dates.of(thread.path)
        dated[at] = replace(thread, created=first, updated=last, last_activity=last)
    return dated


def with_opening_date(repository: Repository, thread: Thread) -> Thread:
    """Also for a thread that only says when it was updated."""
    if thread.created or not thread.updated:
        return with_dates(repository, [thread])[0]
    found = with_dates(repository, [replace(thread, updated=None)])[0].created
    last = typed_by(thread) or thread.updated
    return replace(thread, created=min(found, last) if found else None)


def _commit_dates(
    repository: Repository, seconds: float | None
) -> dict[str, tuple[str, str]] | None:
    """The days of each file's first and last commits. History is read once, then only added to."""
    key = history_key(repository)
    cached = read_memo(repository, "dates", key) or {"head": None, "dates": {}}
    dates: dict[str, tuple[str, str]] = cached["dates"]
    try:
        head = resolve_commit(repository, "HEAD")
        if head is None or head == cached["head"]:
            return dates if head else {}
        since = [f"^{cached['head']}"]
        if not dates or not ask(repository, "merge-base", "--is-ancestor", since[0][1:], head).ok:
            since, dates = [], {}
        options = ("--reverse", "--no-show-signature", "--no-renames", "--name-only", "-z")
        log = TimedGit(repository, seconds).ask(
            "log", *options, "--format=/%as", head, *since, "--", *_WATCHED
        )
        day = ""
        for field in log.fields:
            if field.startswith("/"):
                day = field[1:]
            elif times.find_date(day):
                first, last = dates.get(path := field.lstrip("\n"), (day, day))
                dates[path] = (min(first, day), max(last, day))
    except GitthreadsError:
        return None
    write_memo(repository, "dates", key, {"head": head, "dates": dates})
    return dates


def _saved_on(repository: Repository, path: str) -> str | None:
    try:
        return date.fromtimestamp(os.stat(repository.path(path)).st_mtime).isoformat()
    except (OSError, ValueError, OverflowError):
        return None
