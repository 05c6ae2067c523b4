"""What one approval covers: a wait, until it is closed, and the programs that it names."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import file_digest
from typing import NamedTuple, Self

from gitthreads.errors import GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.system.shell_words import commands_run
from gitthreads.waits.builtin import Builtin

# What these are given is data, which a pull may change. Any other file that is named may be run.
_READERS = ("[", "[[", "test", "grep", "cmp", "diff", "wc", "ls", "stat", "jq")


class Grant(NamedTuple):
    """`programs` has each one's hash. With no `path`, it is for the first wait that uses it.

    `marks` are the checkouts in which someone asked for it to be run, the latest first.
    """

    programs: dict[str, str]
    path: str | None = None
    opened_at: str | None = None
    what: str | None = None
    closings: int = 0
    marks: Sequence[list[str]] = ()

    def given_to(self, repository: Repository, path: str, opened_at: object, what: object) -> Self:
        closings = _stored(repository, path).closings
        return self._replace(path=path, opened_at=str(opened_at), what=str(what), closings=closings)

    def is_for(self, repository: Repository, path: str, opened_at: object, what: object) -> bool:
        if self.path is None or self.opened_at != str(opened_at):
            return False
        if self.path == path:
            return True
        # It may have been moved, or renumbered by a merge. A copy leaves the first in its place.
        is_gone = _stored(repository, self.path).wait != (opened_at, what)
        return opened_at is not None and self.what == str(what) and is_gone

    def has_ended(self, repository: Repository, path: str) -> bool:
        """Counting closings also notices a close and a reopening that came in one pull."""
        return _stored(repository, path).closings > self.closings


def hash_programs(repository: Repository, predicate: str) -> dict[str, str]:
    """The programs of this clone that the predicate names, by their paths from the root."""
    hashes: dict[str, str] = {}
    if Builtin.in_predicate(predicate):
        return hashes
    for location in sorted(set(_named_files(predicate, repository.root))):
        name = location.removeprefix(os.path.join(repository.root, ""))
        if owner_of(repository, location):
            hashes[name] = "unreadable"
            with suppress(OSError), open(location, "rb") as file:
                hashes[name] = file_digest(file, "sha256").hexdigest()
    return hashes


def _named_files(predicate: str, root: str) -> Iterator[str]:
    for command, folder in commands_run(predicate):
        if command.program in _READERS:
            continue
        for word in (*command.words, *command.inputs):
            name = re.sub(r"^[-\w]+=", "", word)
            if os.path.isfile(location := os.path.normpath(os.path.join(root, folder, name))):
                yield location


def owner_of(repository: Repository, location: str) -> Repository | None:
    """The worktree of this clone that holds the file, or what it links to."""
    real = os.path.realpath(location)
    if any(path.startswith(os.path.join(repository.root, "")) for path in (location, real)):
        return repository
    with suppress(GitthreadsError):
        other = Repository.discover(os.path.dirname(real))
        return other if other.common_dir == repository.common_dir else None
    return None


class _Stored(NamedTuple):
    """What identifies a thread's wait, and how often the thread has been closed."""

    wait: tuple[object, object] | None = None
    closings: int = 0


def _stored(repository: Repository, path: str) -> _Stored:
    # The prompt hook asks about each overdue wait, and other people's never get this far.
    # Importing the formats would add two thirds to its time.
    from gitthreads.store.reading import load

    with suppress(GitthreadsError):
        if document := load(repository, path):
            wait, entries = document.thread.wait, document.thread.entries
            closings = sum(entry.type == "resolution" for entry in entries)
            return _Stored((wait.opened_at, wait.what) if wait else None, closings)
    return _Stored()
