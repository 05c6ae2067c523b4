"""The work in a repository, with what matters most first. Session start and the handoff read it."""

import math
from collections.abc import Iterator

from gitthreads import times
from gitthreads.briefing.brief import Brief
from gitthreads.citations.marks import Marks
from gitthreads.errors import GitthreadsError
from gitthreads.git.default_branch import default_refs
from gitthreads.git.process import Process
from gitthreads.git.work_tree.status import read_changes, start_status
from gitthreads.index.source import Source
from gitthreads.index.summaries import problems, summaries, summaries_at
from gitthreads.knowledge.statement import supersession
from gitthreads.model import Status, Summary
from gitthreads.sources import threads
from gitthreads.sources.work_tree import IN_WORK_TREE
from gitthreads.store import paths
from gitthreads.store.dates import with_dates
from gitthreads.store.fragments.folder import FOLDER, by_thread, threads_of
from gitthreads.store.packages import visible_folders
from gitthreads.threads.listing import Filter, listing_of
from gitthreads.threads.store import ThreadStore

_DORMANT_DAYS = 90


class Overview:
    """`ranked` has what this branch touched, then the most recent, then the superseded.

    `changed` is git's status of each thread file, or None if git failed, as `git_error` explains.
    """

    def __init__(
        self, store: ThreadStore, *beyond: Source, marks_seconds: float | None = None
    ) -> None:
        """`beyond` are sources outside this checkout."""
        self.marks = Marks(store.repository, marks_seconds)
        self._briefs: dict[str, Brief] = {}
        self.repository = repository = store.repository
        self.changed: dict[str, str] | None = None
        self.git_error: str | None = None
        self.touched: set[str] = set()
        git = self._start_git()  # it runs while the threads are listed
        self.index = index = store.index(*IN_WORK_TREE, *beyond)
        self.threads = listing_of(index, Filter("active"))
        self.problems = self.threads.problems
        others = [source for source in IN_WORK_TREE if source is not threads]
        self.paused = with_dates(repository, [t for one in others for t in summaries(index, one)])
        self.unreadable_paused = [problem for one in others for problem in problems(index, one)]
        self._finish_git(git)
        active, successors = list(self.threads), index.successors
        # For each thread that is not superseded: its age, and how many of its constraints stand.
        self._constrained = {
            path: (age, count)
            for path, (age, count, name, created) in index.facts("constraints").items()
            if not successors.of(name, created)
        }
        claims = ((t.path, successors.of(t.id, t.created)) for t in (active if successors else ()))
        self.superseded_by = {path: by for path, by in claims if by}
        if active and active[-1].last_active_on is None:
            active = with_dates(repository, active)
            active.sort(key=lambda thread: -times.instant(thread.last_activity))
        self.ranked = sorted(
            active, key=lambda t: 2 if t.path in self.superseded_by else t.path not in self.touched
        )

    def is_dormant(self, thread: Summary) -> bool:
        """Superseded, or left alone for so long that its next step may no longer stand."""
        return self.urgency(thread) >= 2

    def urgency(self, thread: Summary) -> int:
        """0 if this branch touched it, 1 if recent, 2 if dormant and 3 if superseded."""
        if thread.path in self.superseded_by:
            return 3
        return 0 if thread.path in self.touched else 1 if _is_recent(thread) else 2

    def caveat(self, thread: Summary) -> str:
        """Empty, or a comma and what supersedes it."""
        words = supersession(thread.id, self.index.successors.of(thread.id, thread.created))
        return words and f", {words}"

    def by_urgency(self, work: list[Summary]) -> list[Summary]:
        return sorted(work, key=lambda one: (self.urgency(one), -times.instant(one.last_activity)))

    def brief(self, thread: Summary) -> Brief:
        if thread.path not in self._briefs:
            statements = self.index.statements([thread.path])
            self._briefs[thread.path] = Brief(thread, statements, self.marks)
        return self._briefs[thread.path]

    def constrained(self, besides: set[str]) -> Iterator[Brief]:
        """The other threads that have constraints, closed ones too. Each is read when asked for."""
        for path in sorted(self._constrained.keys() - besides, key=self.constraint_order):
            yield from map(self.brief, summaries_at(self.index, [path]))

    def constraint_order(self, path: str) -> tuple[bool, float, str]:
        """What this branch touched, then the most recent."""
        return path not in self.touched, self._constrained.get(path, (-math.inf,))[0], path

    def constraint_counts(self) -> dict[str, int]:
        return {path: count for path, (_, count) in self._constrained.items()}

    def constraints_outside(self, read: set[str]) -> int:
        return sum(count for path, (_, count) in self._constrained.items() if path not in read)

    def recently_closed(self, count: int) -> list[Summary]:
        """Those that this branch touched come first. Superseded ones are left out."""
        touched = summaries_at(self.index, sorted(filter(paths.is_thread_path, self.touched)))
        touched.sort(key=lambda thread: -times.instant(thread.last_activity))
        newest = summaries(self.index, threads, [Status.RESOLVED], limit=count * 4)
        closed = {t.path: t for t in (*touched, *newest) if not t.active and not self.caveat(t)}
        return with_dates(self.repository, list(closed.values())[:count])

    def _start_git(self) -> tuple[Process, Process | None] | None:
        try:
            status = start_status(
                self.repository, *visible_folders(self.repository), FOLDER, ignored=True
            )
            if not (base := default_refs(self.repository)):
                return status, None
            options = ("--no-show-signature", "--no-renames", "--name-only", "--format=", "-z")
            arguments = ["log", *options, "HEAD", "--not", *base, "--", *paths.FOLDERS, FOLDER]
            return status, Process(self.repository, arguments)
        except GitthreadsError as error:
            self.git_error = str(error)
            return None

    def _finish_git(self, started: tuple[Process, Process | None] | None) -> None:
        if started is None:
            return
        status, log = started
        try:
            self.touched.update(log.wait().fields if log else ())
            self.changed = by_thread(read_changes(status), self.index.paths(threads))
            self.touched.update(threads_of(self.touched, self.index.paths(threads)).values())
        except GitthreadsError as error:
            self.git_error = str(error)
        else:
            # A thread that has never been committed may be of any age.
            self.touched.update(p for p, state in self.changed.items() if state not in ("??", "!!"))
            new = (t for t in self.threads if self.changed.get(t.path) == "??")
            self.touched.update(t.path for t in new if _is_recent(t))


def _is_recent(thread: Summary) -> bool:
    day = thread.last_active_on or times.find_date(thread.path)
    return day is None or times.days_since(day) <= _DORMANT_DAYS
