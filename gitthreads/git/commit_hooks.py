"""The git hooks that a commit runs."""

import os
from collections.abc import Iterable

from gitthreads.git.process import ask
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.nested import by_holder

_RUN_BY_A_COMMIT = (
    *("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"),
    *("post-index-change", "reference-transaction", "pre-auto-gc"),
)


def runs_hooks(repository: Repository, paths: Iterable[str]) -> bool:
    """Even a hook in `.git` counts, since most of them run what the work tree configures."""
    holders = {repository, *(holder for holder, _ in by_holder(repository, paths))}
    return any(map(_has_hooks, holders))


def _has_hooks(repository: Repository) -> bool:
    folder = repository.path(ask(repository, "rev-parse", "--git-path", "hooks").checked().text)
    if any(os.access(os.path.join(folder, name), os.X_OK) for name in _RUN_BY_A_COMMIT):
        return True
    return ask(repository, "config", "--get-regexp", r"^hook\..*\.command$").ok
