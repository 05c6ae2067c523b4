"""`ThreadStore`: the worktree that an operation acts on, and where its remarks go."""

import os
import warnings
from collections.abc import Callable
from typing import Self

from gitthreads.errors import Note, located
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.index.source import Source
from gitthreads.index.time_limit import Progress
from gitthreads.model import Problem
from gitthreads.sources import threads
from gitthreads.sources.others import linked, worktrees
from gitthreads.store.project import find_project
from gitthreads.store.sparse import hidden_notice

_GUESSES_NAMED = 3


class ThreadStore:
    """Every operation is a function that takes one of these. `Store` has them all as methods."""

    def __init__(self, repository: Repository, notify: Callable[[str], None] | None = None) -> None:
        self.repository = repository
        self.notify = notify or _warn
        self.progress: Progress | None = None
        self.guards_personal = False  # set where an agent may write without asking

    @classmethod
    def discover(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        notify: Callable[[str], None] | None = None,
    ) -> Self:
        """The store of the worktree that holds `path`. Notices go to `notify`, else `warnings`."""
        return cls(find_project(path), notify)

    @classmethod
    def personal(cls, *, notify: Callable[[str], None] | None = None) -> Self:
        """A store with only your personal threads, for use outside a repository."""
        from gitthreads.store.yours import no_repository  # session start does without

        return cls(no_repository(), notify)

    @property
    def root(self) -> str:
        return self.repository.root

    def index(self, *sources: Source) -> Index:
        """A fresh look at these sources, by default the threads."""
        return Index(self.repository, *(sources or [threads]), progress=self.progress)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.root!r})"


def warn_if_incomplete(store: ThreadStore, index: Index, problems: list[Problem]) -> None:
    """Say which threads a result may lack: those outside a sparse checkout, or not read well."""
    if notice := hidden_notice(store.repository):
        store.notify(notice)
    guessed = sorted(index.facts("guessed").values())
    for notice in guessed[:_GUESSES_NAMED]:
        store.notify(notice)
    if more := len(guessed[_GUESSES_NAMED:]):
        store.notify(f"{more} more may be misread; `gitthreads doctor` names them")
    if store.notify is _warn:  # a caller that passes `notify` reads `problems` itself
        for problem in problems:
            _warn(str(problem))


def warn_of_other_stores(store: ThreadStore, index: Index) -> None:
    """What cannot be read in a link or another worktree fails no command here."""
    for source in (linked, worktrees):
        for path, (line, cause, hint) in sorted(index.failures(source).items())[:_GUESSES_NAMED]:
            store.notify(f"not read: {located(cause, path, line)}" + f"; {hint}" * bool(hint))


def _warn(message: str) -> None:
    if not isinstance(message, Note):  # the caller has the thread that was chosen
        warnings.warn(message, stacklevel=4)
