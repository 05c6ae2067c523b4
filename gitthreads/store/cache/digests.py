"""Telling that a file with a new stamp has its old content, as every file of a new worktree has."""

from __future__ import annotations

import os
from zlib import adler32, crc32

from gitthreads.errors import FileError
from gitthreads.formats import limits
from gitthreads.git.repository import Repository
from gitthreads.store.fragments.folder import fragment_paths
from gitthreads.system.files import read_plain_file


def content_of(repository: Repository, path: str) -> bytes | None:
    """All that the thread is parsed from. None for a link, and an empty or unreadable file."""
    try:
        files = [*fragment_paths(repository, path), path]
    except FileError:
        return None
    parts = []
    for name in files:
        if (data := read_plain_file(f"{repository.root}/{name}", limits.THREAD_BYTES)) is None:
            return None
        parts.append(data if name == path else os.fsencode(name) + data)
    return b"\0".join(parts)


def digest_of(repository: Repository, path: str) -> int | None:
    data = content_of(repository, path)
    return None if data is None else len(data) << 64 | crc32(data) << 32 | adler32(data)


def other_caches(repository: Repository, name: str) -> list[str]:
    """The cache file of this name in the clone's other worktrees, the largest first."""
    worktrees = os.path.join(repository.common_dir, "worktrees")
    try:
        git_dirs = [repository.common_dir, *(entry.path for entry in os.scandir(worktrees))]
    except OSError:
        return []
    inside = os.path.relpath(repository.cache_dir, repository.git_dir)
    sizes = {}
    for git_dir in set(git_dirs) - {repository.git_dir}:
        try:
            sizes[f"{git_dir}/{inside}/{name}"] = os.stat(f"{git_dir}/{inside}/{name}").st_size
        except OSError:
            continue
    return sorted(sizes, key=sizes.__getitem__, reverse=True)
