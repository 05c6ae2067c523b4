"""The threads of every worktree of one clone, read as one set."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gitthreads.errors import FileError
from gitthreads.git.refs import other_worktrees
from gitthreads.git.repository import Repository
from gitthreads.model import Problem, Summary, problem_of
from gitthreads.store.cache.catalog import read_views
from gitthreads.store.cache.rows import problems_in, summaries
from gitthreads.times import instant


class Worktrees:
    """The catalog's named views in each worktree, the current one first."""

    def __init__(self, repository: Repository, *names: str) -> None:
        self.repository = repository
        self.views = {
            worktree: read_views(worktree, *names)
            for worktree in (repository, *other_worktrees(repository))
        }
        self.problems = [
            self._with_full_path(worktree, problem)
            for worktree, views in self.views.items()
            for problem in problems_in(views["problems"])
        ]

    def rows(self, view: str) -> Iterator[tuple[Repository, str, Any]]:
        for worktree, views in self.views.items():
            for path, value in views[view].items():
                yield worktree, path, value

    def active_threads(self) -> list[tuple[Repository, Summary]]:
        """Each thread whose newest copy is active, with the worktree that holds that copy."""
        active = {path for _, path, _ in self.rows("active")}
        newest: dict[str, tuple[Repository, Summary]] = {}
        for worktree, views in self.views.items():
            closed = {path: row for path, row in views["resolved"].items() if path in active}
            for thread in summaries(views["active"], closed):
                if thread.path not in newest or _recency(thread) > _recency(newest[thread.path][1]):
                    newest[thread.path] = worktree, thread
        return [(worktree, thread) for worktree, thread in newest.values() if thread.active]

    def report(self, worktree: Repository, error: FileError) -> None:
        self.problems.append(self._with_full_path(worktree, problem_of(error)))

    def _with_full_path(self, worktree: Repository, problem: Problem) -> Problem:
        if worktree is self.repository:
            return problem
        return replace(problem, path=os.path.join(worktree.root, problem.path))


def _recency(thread: Summary) -> tuple[float, int, bool]:
    return instant(thread.last_activity), thread.entry_count, not thread.active
