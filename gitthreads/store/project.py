"""The repository whose memory holds in a folder."""

import os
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
