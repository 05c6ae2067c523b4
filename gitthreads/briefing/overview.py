"""The work in a repository, with what matters most first. Session start and the handoff read it."""

from __future__ import annotations

from collections.abc import Iterator

from gitthreads import times
from gitthreads.citations.marks import Marks
from gitthreads.errors import GitthreadsError
from gitthreads.git.default_branch import default_refs
from gitthreads.git.process import Process
from gitthreads.git.work_tree.status import read_changes, start_status
from gitthreads.model import Summary, Thread
from gitthreads.store import paths
from gitthreads.store.cache.catalog import read_views
from gitthreads.store.cache.rows import problems_in, summaries, summary_from
from gitthreads.store.fragments.folder import FOLDER, by_thread, threads_of
from gitthreads.store.packages import visible_folders
from gitthreads.store.paused import paused_work
from gitthreads.store.successors import Successors, caveat
from gitthreads.threads.dates import with_dates
from gitthreads.threads.listing import Listing
from gitthreads.threads.store import ThreadStore

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.briefing.brief import Brief

_DORMANT_DAYS = 90


class Overview:
    """`ranked` has what this branch touched, then the most recent, then the superseded.

    `changed` is git's status of each thread file, or None if git failed, as `git_error` explains.
    """

    def __init__(
        self, store: ThreadStore, *, with_closed: bool = False, marks_seconds: float | None = None
    ) -> None:
        self._store = store
        self._marks = Marks(store.repository, marks_seconds)
        self._briefs: dict[str, Brief] = {}
        self.repository = repository = store.repository
        self.changed: dict[str, str] | None = None
        self.git_error: str | None = None
        self.touched: set[str] = set()
        git = self._start_git()  # it runs while the threads are listed
        names = ("active", "constraints", "supersedes", *(["resolved"] if with_closed else []))
        self._views = views = read_views(repository, *names, progress=store.progress)
        active = summaries(views["active"])
        paused = paused_work(repository)
        self.problems = problems_in(views["problems"])
        self.unreadable_paused = paused.problems
        hidden = (
            len(views["stamps"]) - len(views["stamps"].keys() & views["problems"]) - len(active)
        )
        self.threads = Listing(active, self.problems, hidden)
        self.paused = with_dates(repository, paused)
        self._finish_git(git)
        successors = Successors(views["supersedes"])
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
        return caveat(thread.id, self.superseded_by.get(thread.path))

    def by_urgency(self, work: list[Summary]) -> list[Summary]:
        return sorted(work, key=lambda one: (self.urgency(one), -times.instant(one.last_activity)))

    def brief(self, thread: Summary) -> Brief:
        from gitthreads.briefing.brief import Brief

        if thread.path not in self._briefs:
            whole = thread if isinstance(thread, Thread) else self._store.get(thread.path)
            self._briefs[thread.path] = Brief(with_dates(self.repository, [whole])[0], self._marks)
        return self._briefs[thread.path]

    def constrained(self, besides: set[str]) -> Iterator[Brief]:
        """The other threads that have constraints, closed ones too. Each is read when asked for."""
        from gitthreads.briefing.brief import Brief

        view = self._views["constraints"]
        others = view.keys() - besides
        for path in sorted(others, key=lambda path: (path not in self.touched, view[path], path)):
            yield self._briefs.get(path) or Brief(self._store.get(path), self._marks)

    def constraints_outside(self, read: set[str]) -> int:
        view = self._views["constraints"]
        return sum(count for path, (_, count) in view.items() if path not in read)

    def recently_closed(self, count: int) -> list[Summary]:
        from heapq import nsmallest

        rows = self._views["resolved"]
        newest = nsmallest(count, rows.values(), key=lambda row: (row[1] not in self.touched, row))
        return list(map(summary_from, newest))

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
            self.changed = by_thread(read_changes(status), self._views["stamps"])
            self.touched.update(threads_of(self.touched, self._views["stamps"]).values())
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
