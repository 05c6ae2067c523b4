"""Active threads that only other worktrees have.

The session-start hook asks this. Most clones have one worktree, so the parsers load only on need.
"""

from gitthreads.git.refs import other_worktrees
from gitthreads.git.repository import Repository
from gitthreads.store import paths

# Up to this many files cost less to read than another worktree's cache may cost to fill.
_FEW = 20


def only_in_other_worktrees(repository: Repository) -> list[tuple[str, str]]:
    """The id of each active thread that this worktree lacks, and the root of one that has it."""
    others = other_worktrees(repository)
    if not others:
        return []
    from gitthreads.store.scan import thread_paths
    from gitthreads.store.sparse import hidden_threads

    here = {*thread_paths(repository), *hidden_threads(repository)}
    found: dict[str, str] = {}
    for other in others:
        if missing := set(thread_paths(other)) - here - found.keys():
            found |= dict.fromkeys(_active_among(other, missing), other.root)
    return [(paths.id_of(path), root) for path, root in sorted(found.items())]


def _active_among(worktree: Repository, candidates: set[str]) -> list[str]:
    if len(candidates) > _FEW:
        from gitthreads.store.cache.catalog import read_views

        return list(candidates & read_views(worktree, "active")["active"].keys())
    from gitthreads.store.cache.views import facts_of

    return [path for path in candidates if "active" in facts_of(worktree, path)[0]]
