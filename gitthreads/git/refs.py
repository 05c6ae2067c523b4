"""Branches, commits, worktrees and unfinished operations."""

import os
from contextlib import suppress
from itertools import pairwise

from gitthreads.errors import UsageError
from gitthreads.git.process import ask
from gitthreads.git.repository import Repository


def resolve_commit(repository: Repository, revision: str) -> str | None:
    """The full id of the commit that `revision` names, if it names one."""
    result = ask(
        repository, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}"
    )
    return result.text if result.ok else None


def require_commit(repository: Repository, revision: str) -> str:
    if commit := resolve_commit(repository, revision):
        return commit
    raise UsageError(f"no such commit: {revision}", hint="fetch it, or name another")


def current_branch(repository: Repository) -> str | None:
    """The checked-out branch, or None on a detached HEAD."""
    result = ask(repository, "symbolic-ref", "--quiet", "HEAD")
    return result.text.removeprefix("refs/heads/") if result.ok else None


def short_ref(ref: str) -> str:
    return ref.removeprefix("refs/heads/").removeprefix("refs/remotes/")


def read_at(repository: Repository, revision: str, path: str) -> bytes | None:
    """A file's bytes in a commit, or None when that commit has no such file."""
    return read_with_tree(repository, revision, path, path)[0]


def read_with_tree(
    repository: Repository, revision: str, path: str, folder: str
) -> tuple[bytes | None, str | None]:
    """Like `read_at`, and from the same listing the id of a folder's tree."""
    listing = ask(repository, "ls-tree", "-z", "--end-of-options", revision, path, folder)
    rows = (record.partition("\t") for record in listing.checked().fields)
    found = {(about.split()[1], name): about.split()[2] for about, _, name in rows}
    blob = found.get(("blob", path))
    data = ask(repository, "cat-file", "blob", blob).checked().output if blob else None
    return data, found.get(("tree", folder))


def other_worktrees(repository: Repository) -> list[Repository]:
    """The clone's other checkouts that are still on disk. It starts no process, as a hook asks."""
    common, roots = repository.common_dir, []
    with suppress(OSError):
        for name in os.listdir(f"{common}/worktrees"):
            with suppress(OSError), open(f"{common}/worktrees/{name}/gitdir", "rb") as file:
                marker = os.path.join(common, "worktrees", name, os.fsdecode(file.read().strip()))
                roots.append(os.path.dirname(marker))
    found = {}
    for root in (common.removesuffix("/.git"), *sorted(roots)) if roots else ():
        with suppress(UsageError):
            if os.path.lexists(f"{root}/.git"):
                other = Repository.discover(root)
                found[other.root] = other
    # Another repository may have taken the place of a worktree that was deleted.
    return [o for o in found.values() if o.common_dir == common and o.root != repository.root]


def finished_rebase(repository: Repository) -> tuple[str, str] | None:
    """The old tip and the new base, if the last thing that moved HEAD was a rebase."""
    log = ask(repository, "log", "--walk-reflogs", "--max-count=5000", "--format=%H %gs", "HEAD")
    moves = [line.partition(": ")[0].split() for line in log.text.splitlines()]
    if moves and moves[0][-1] == "(finish)":
        for move, before in pairwise(moves):
            if move[-1] == "(start)":
                return before[0], move[0]
    return None


def operation_in_progress(repository: Repository) -> str | None:
    """`merge`, `rebase`, `cherry-pick` or `revert` while one is unfinished."""
    markers = {
        "rebase-merge": "rebase",
        "rebase-apply": "rebase",
        "MERGE_HEAD": "merge",
        "CHERRY_PICK_HEAD": "cherry-pick",
        "REVERT_HEAD": "revert",
    }
    for marker, operation in markers.items():
        if os.path.exists(os.path.join(repository.git_dir, marker)):
            return operation
    # A reftable repository keeps these two among its refs, not in files.
    if os.path.isdir(os.path.join(repository.common_dir, "reftable")):
        for marker in ("CHERRY_PICK_HEAD", "REVERT_HEAD"):
            if resolve_commit(repository, marker):
                return markers[marker]
    return None


def position(repository: Repository) -> str | None:
    """The checked-out branch's full ref, or the commit of a detached HEAD."""
    branch = current_branch(repository)
    return f"refs/heads/{branch}" if branch else resolve_commit(repository, "HEAD")


def is_ancestor(repository: Repository, older: str, newer: str) -> bool:
    """A commit counts as its own ancestor."""
    if older == newer:
        return True
    result = ask(repository, "merge-base", "--is-ancestor", older, newer)
    return result.status != 1 and result.checked().ok
