"""The threads of the work tree, with their fragments applied.

Its facts, for each thread that has one:

waits        (the deadline in seconds if no time zone can move it, the wait's fields), if active
authors      each author's last timestamp
cards        True when an entry is addressed to a seat or acknowledges a card
constraints  (its age, how many stand, its id, its first day)
rules        True when a constraint or dead end stands that its author called one
guessed      what to tell a reader if its encoding is in doubt
supersedes   (its id, the names of the threads that it says it supersedes)
"""

import os
from contextlib import suppress

from gitthreads.errors import FileError
from gitthreads.formats import limits
from gitthreads.git.repository import Repository, confined
from gitthreads.index.source import Record, Stamps
from gitthreads.store.fragments.folder import fragment_paths
from gitthreads.store.scan import Scan
from gitthreads.system.files import read_file, read_plain_file

NAME = "threads"
WORKER = "gitthreads.sources.thread_worker"


def stamps(repository: Repository) -> Stamps:
    scan = Scan(repository)
    repository.thread_stamps = scan.stamps
    return Stamps(scan.stamps, scan.errors)


def last_stamps(repository: Repository) -> dict[str, int]:
    """For a source that an index looks at after this one, to save a second scan."""
    return repository.thread_stamps or stamps(repository).files


def read_bytes(repository: Repository, path: str) -> bytes:
    parts = []
    for name in (*fragment_paths(repository, path), path):
        data = read_plain_file(f"{repository.root}/{name}", limits.THREAD_BYTES)
        if data is None:
            data = read_file(confined(repository, name), limits.THREAD_BYTES, name)
        parts += [os.fsencode(name), b"missing" if data is None else data]
    return b"\0".join(parts)


def read(repository: Repository, path: str) -> Record | None:
    # The parsers would double the time of a hook that has nothing new to read.
    from gitthreads.sources.thread_record import read_thread

    return read_thread(repository, path)


def waits_first(repository: Repository, paths: list[str]) -> list[str]:
    """Their deadlines must not go unnoticed while the rest is read."""

    def has_no_wait(path: str) -> bool:
        with suppress(FileError):
            return b"predicate" not in read_bytes(repository, path)
        return True

    return sorted(paths, key=has_no_wait)
