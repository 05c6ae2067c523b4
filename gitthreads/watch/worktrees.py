"""The threads of every worktree of one clone, read as one set."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gitthreads.errors import FileError
from gitthreads.git.refs import other_worktrees
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.index.summaries import problems, summaries, summaries_at
from gitthreads.model import Problem, Status, Summary, problem_of
from gitthreads.sources import threads
from gitthreads.times import instant


class Worktrees:
    """The index of each worktree, the current one first."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        every = (repository, *other_worktrees(repository))
        self._indexes = {worktree: Index(worktree, threads) for worktree in every}
        self.problems = [
            self._with_full_path(worktree, problem)
            for worktree, index in self._indexes.items()
            for problem in problems(index)
        ]

    def rows(self, fact: str) -> Iterator[tuple[Repository, str, Any]]:
        for worktree, index in self._indexes.items():
            for path, value in index.facts(fact).items():
                yield worktree, path, value

    def active_threads(self) -> list[tuple[Repository, Summary]]:
        """Each thread whose newest copy is active, with the worktree that holds that copy."""
        statuses = [Status.OPEN, Status.IN_PROGRESS]
        active = {
            t.path: t for one in self._indexes.values() for t in summaries(one, threads, statuses)
        }
        newest: dict[str, tuple[Repository, Summary]] = {}
        for worktree, index in self._indexes.items():
            for thread in summaries_at(index, active):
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
