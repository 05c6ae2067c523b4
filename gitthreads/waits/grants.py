"""What one approval covers: a wait, until it is closed, and the programs that it runs."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import file_digest
from typing import Self

from gitthreads.errors import GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.model import Thread
from gitthreads.store.reading import load
from gitthreads.waits.builtin import Builtin
from gitthreads.waits.programs import programs_run_by


@dataclass(frozen=True)
class Grant:
    """`programs` has each one's hash. With no `path`, it is for the first wait that uses it."""

    programs: dict[str, str]
    path: str | None = None
    opened_at: str | None = None
    what: str | None = None
    closings: int = 0

    def given_to(self, repository: Repository, path: str, opened_at: object, what: object) -> Self:
        closings = _closings(_thread(repository, path))
        return replace(self, path=path, opened_at=str(opened_at), what=str(what), closings=closings)

    def is_for(self, repository: Repository, path: str, opened_at: object, what: object) -> bool:
        if self.path is None or self.opened_at != str(opened_at):
            return False
        if self.path == path:
            return True
        # It may have been moved, or renumbered by a merge. A copy leaves the first in its place.
        old = _thread(repository, self.path)
        is_gone = not (
            old and old.wait and (old.wait.opened_at, old.wait.what) == (opened_at, what)
        )
        return opened_at is not None and self.what == str(what) and is_gone

    def has_ended(self, repository: Repository, path: str) -> bool:
        """Counting closings also notices a close and a reopening that came in one pull."""
        return _closings(_thread(repository, path)) > self.closings


def hash_programs(repository: Repository, predicate: str) -> dict[str, str]:
    """The programs of this clone that the predicate runs, by their paths from the root."""
    hashes: dict[str, str] = {}
    if Builtin.in_predicate(predicate):
        return hashes
    for location in sorted(programs_run_by(predicate, repository.root)):
        name = location.removeprefix(os.path.join(repository.root, ""))
        if owner_of(repository, location):
            hashes[name] = "unreadable"
            with suppress(OSError), open(location, "rb") as file:
                hashes[name] = file_digest(file, "sha256").hexdigest()
    return hashes


def owner_of(repository: Repository, location: str) -> Repository | None:
    """The worktree of this clone that holds the file, or what it links to."""
    real = os.path.realpath(location)
    if any(path.startswith(os.path.join(repository.root, "")) for path in (location, real)):
        return repository
    with suppress(GitthreadsError):
        other = Repository.discover(os.path.dirname(real))
        return other if other.common_dir == repository.common_dir else None
    return None


def _thread(repository: Repository, path: str) -> Thread | None:
    with suppress(GitthreadsError):
        document = load(repository, path)
        return document.thread if document else None
    return None


def _closings(thread: Thread | None) -> int:
    return sum(entry.type == "resolution" for entry in thread.entries) if thread else 0
