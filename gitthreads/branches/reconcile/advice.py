"""Telling when fragments would have prevented a conflict."""

from collections.abc import Mapping

from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.conflicts import Stages
from gitthreads.store import paths
from gitthreads.store.fragments.folder import is_on

FRAGMENTS = (
    "two branches changed one file, which also conflicts on GitHub's merge button; "
    "`gitthreads init --fragments` prevents that"
)


def fragments_would_help(repository: Repository, conflicts: Mapping[str, Stages]) -> bool:
    """They do not where two new threads have one id, or where one side deleted a file."""
    both_have = {path: base for path, (base, ours, theirs) in conflicts.items() if ours and theirs}
    has_clash = any(base is None for path, base in both_have.items() if paths.is_thread_path(path))
    return not is_on(repository) and any(
        bool(base) if paths.is_thread_path(path) else not (has_clash and paths.is_index_path(path))
        for path, base in both_have.items()
    )
