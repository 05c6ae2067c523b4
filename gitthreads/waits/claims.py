"""Built-in waits that were added in a sandbox, where only the work tree can be written.

A claim is an empty file that git ignores. The next command outside the sandbox, usually a hook,
turns it into an approval. It can name only a built-in, which runs nothing, and a claim that git
tracks counts for nothing.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.store.cache.catalog import read_views
from gitthreads.store.paths import CLAIMS_FOLDER
from gitthreads.waits.builtin import Builtin
from gitthreads.waits.trust import Approvals, came_by_git


def claim(repository: Repository, path: str, wait: Mapping[str, Any]) -> bool:
    """Mark the wait as this user's, and say whether that could be done."""
    folder = repository.path(CLAIMS_FOLDER)
    if not Builtin.in_predicate(wait["predicate"]) or os.path.islink(folder):
        return False
    try:
        os.makedirs(folder, exist_ok=True)
        for name, data in ((".gitignore", b"*\n"), (_name(repository, path, wait), b"")):
            with suppress(FileExistsError), open(os.path.join(folder, name), "xb") as file:
                file.write(data)
    except OSError:
        return False
    return is_claimed(repository, path, wait)


def is_claimed(repository: Repository, path: str, wait: Mapping[str, Any]) -> bool:
    location = repository.path(f"{CLAIMS_FOLDER}/{_name(repository, path, wait)}")
    return (
        Builtin.in_predicate(wait["predicate"]) is not None
        and os.path.isfile(location)
        and not came_by_git(repository, location)
    )


def approve_claims(repository: Repository) -> None:
    """Where approvals cannot be written, the claims stay."""
    folder = repository.path(CLAIMS_FOLDER)
    with suppress(FileError, OSError):
        for path, (_, wait) in read_views(repository, "waits")["waits"].items():
            if is_claimed(repository, path, wait):
                Approvals(repository).add(wait["predicate"], [(path, wait)])
                os.unlink(os.path.join(folder, _name(repository, path, wait)))
        ignore_file = os.path.join(folder, ".gitignore")
        if os.listdir(folder) == [".gitignore"] and not came_by_git(repository, ignore_file):
            os.unlink(ignore_file)
            os.rmdir(folder)


def _name(repository: Repository, path: str, wait: Mapping[str, Any]) -> str:
    facts = (repository.common_dir, path, wait["opened_at"], wait["predicate"])
    return sha256(ascii(facts).encode()).hexdigest()
