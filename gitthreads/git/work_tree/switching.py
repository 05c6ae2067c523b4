"""Moving HEAD from one branch to another."""

from gitthreads.git.process import Result, ask, run
from gitthreads.git.refs import current_branch, resolve_commit
from gitthreads.git.repository import Repository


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


def switch(repository: Repository, *arguments: str) -> Result:
    """`git switch`, refusing to overwrite even an ignored file."""
    return run(repository, "switch", "--quiet", "--no-overwrite-ignore", *arguments)


def fast_forward(repository: Repository, commit: str) -> Result:
    return run(repository, "merge", "--ff-only", "--quiet", "--no-overwrite-ignore", commit)
