"""Dates for threads that state none: from the file's name, from git, or else from the file."""

from __future__ import annotations

import os
from dataclasses import replace
from datetime import date
from functools import cached_property

from gitthreads import times
from gitthreads.errors import GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.model import Summary
from gitthreads.store import paths
from gitthreads.store.cache.sections import read_sections, write_sections

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import TypeVar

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


def with_opening_date(repository: Repository, thread: _Thread) -> _Thread:
    """Also for a thread that only says when it was updated."""
    if thread.created or not thread.updated:
        return with_dates(repository, [thread])[0]
    found = with_dates(repository, [replace(thread, updated=None)])[0].created
    return replace(thread, created=min(found, thread.updated) if found else None)


def _commit_dates(
    repository: Repository, seconds: float | None
) -> dict[str, tuple[str, str]] | None:
    """The days of each file's first and last commits. History is read once, then only added to."""
    from gitthreads.git.process import ask
    from gitthreads.git.refs import resolve_commit
    from gitthreads.git.timed import TimedGit

    location = os.path.join(repository.cache_dir, "dates")
    cached = read_sections(location, ("head", "dates")) or {"head": None, "dates": {}}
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
    write_sections(location, {"head": head, "dates": dates})
    return dates


def _saved_on(repository: Repository, path: str) -> str | None:
    try:
        return date.fromtimestamp(os.stat(repository.path(path)).st_mtime).isoformat()
    except (OSError, ValueError, OverflowError):
        return None
