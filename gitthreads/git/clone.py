"""How this clone is set up: its tracked files, attributes and local state."""

import os

from gitthreads.git.process import ask, literal
from gitthreads.git.repository import Repository


def worktree_state_dir(repository: Repository) -> str:
    """State of one worktree that, unlike its cache, cannot be rebuilt."""
    return os.path.join(repository.git_dir, "gitthreads")


def is_tracked(repository: Repository, path: str) -> bool:
    return bool(ask(repository, "ls-files", "--", literal(path)).checked().output)


def attribute_of(repository: Repository, path: str, name: str) -> str:
    """A git attribute's value, or `set`, `unset` or `unspecified`."""
    return ask(repository, "check-attr", "-z", name, "--", path).checked().fields[2]
