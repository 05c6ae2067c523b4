"""Active threads that only other worktrees have."""

from contextlib import suppress

from gitthreads.errors import FileError
from gitthreads.git.refs import other_worktrees
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.index.summaries import summaries_at
from gitthreads.sources import threads
from gitthreads.sources.stores.renames import marks_of
from gitthreads.store import paths
from gitthreads.store.scan import thread_paths
from gitthreads.store.sparse import hidden_threads

# Up to this many files cost less to read than another worktree's index may cost to fill.
_FEW = 20


def only_in_other_worktrees(repository: Repository) -> list[tuple[str, str]]:
    """The id of each active thread that this worktree lacks, and the root of one that has it."""
    others = other_worktrees(repository)
    if not others:
        return []
    here = {*thread_paths(repository), *hidden_threads(repository)}
    found: dict[str, str] = {}
    for other in others:
        if missing := (there := set(thread_paths(other))) - here - found.keys():
            ours = {mark for path in here - there for mark in marks_of(repository, path)}
            missing -= {path for path in missing if ours and ours & marks_of(other, path)}
            found |= dict.fromkeys(_active_among(other, missing), other.root)
    return [(paths.id_of(path), root) for path, root in sorted(found.items())]


def _active_among(worktree: Repository, candidates: set[str]) -> list[str]:
    if len(candidates) > _FEW:
        found = summaries_at(Index(worktree, threads), candidates)
        return [thread.path for thread in found if thread.active]
    active = []
    for path in candidates:
        with suppress(FileError):
            record = threads.read(worktree, path)
            if record and record.summary and record.summary["status"] != "resolved":
                active.append(path)
    return active
