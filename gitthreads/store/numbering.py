"""The number of the next KT thread."""

from gitthreads.git.repository import Repository
from gitthreads.git.status import sparse_paths
from gitthreads.store import paths
from gitthreads.store.scan import thread_paths


def next_kt_number(repository: Repository) -> int:
    """Called with the write lock held."""
    known = thread_paths(repository, paths.KT_FOLDER) + sparse_paths(repository, paths.KT_FOLDER)
    return max((paths.kt_number(path) or 0 for path in known), default=0) + 1
