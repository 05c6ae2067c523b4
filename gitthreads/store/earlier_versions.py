"""Earlier versions of a thread's file."""

from contextlib import suppress

from gitthreads.errors import GitthreadsError
from gitthreads.formats.parse import parse
from gitthreads.git.changes import commits_touching
from gitthreads.git.objects import read_objects
from gitthreads.git.repository import Repository
from gitthreads.model import Entry
from gitthreads.store import paths

_VERSIONS = 50


def earlier_entries(repository: Repository, path: str) -> list[tuple[Entry, ...]]:
    """Its entries in the last commits that changed it, newest first. Empty if git cannot say."""
    try:
        commits = commits_touching(repository, path, f"--max-count={_VERSIONS}", "HEAD")
        blobs = read_objects(repository, [f"{commit}:{path}" for commit in commits])
    except GitthreadsError:
        return []
    versions = []
    for data in blobs.values():
        with suppress(GitthreadsError):
            versions.append(parse(data, path, paths.id_of(path)).entries)
    return versions
