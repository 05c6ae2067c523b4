"""The repository whose memory holds in a folder."""

import os
from collections.abc import Sequence
from contextlib import suppress

from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.store.paths import FOLDERS


def find_project(path: str | os.PathLike[str] | None = None) -> Repository:
    """As `Repository.discover`, but a submodule with no threads folder is part of its holder."""
    found = Repository.discover(path)
    if "/modules/" not in found.git_dir or any(os.path.isdir(found.path(f)) for f in FOLDERS):
        return found
    with suppress(UsageError):
        holder = Repository.discover(os.path.dirname(found.root))
        if found.git_dir.startswith(f"{holder.git_dir}/modules/"):
            project = find_project(holder.root)
            project.start = os.path.relpath(found.path(found.start), project.root)
            return project
    return found


def worktree_of(repository: Repository, locations: Sequence[str]) -> Repository:
    """That of the first file in this clone, which need not be the one that the agent started in."""
    for location in locations[:3]:
        folder = os.path.dirname(os.path.realpath(location))
        while not os.path.isdir(folder):
            folder = os.path.dirname(folder)
        with suppress(UsageError):
            own = Repository.discover(folder)
            if own.common_dir == repository.common_dir:
                return own
    return repository
