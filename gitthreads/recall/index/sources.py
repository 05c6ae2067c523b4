"""The files that the index covers: the threads, and GSD's paused work and debug sessions."""

from __future__ import annotations

from gitthreads.git.repository import Repository
from gitthreads.store.cache.digests import digest_of
from gitthreads.store.paused import paused_paths
from gitthreads.store.scan import UNSETTLED


def with_paused_work(repository: Repository, stamps: dict[str, int]) -> dict[str, int]:
    """The threads' stamps and those of GSD's files, which are few enough to stamp by content."""
    paused = {path: digest_of(repository, path) or UNSETTLED for path in paused_paths(repository)}
    return stamps | paused if paused else stamps
