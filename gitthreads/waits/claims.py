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

from gitthreads.git.clone import came_by_git
from gitthreads.git.repository import Repository
from gitthreads.store.paths import CLAIMS_FOLDER
from gitthreads.waits.builtin import Builtin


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
    if not os.path.isdir(folder := repository.path(CLAIMS_FOLDER)):
        return False
    location = os.path.join(folder, _name(repository, path, wait))
    return (
        Builtin.in_predicate(wait["predicate"]) is not None
        and os.path.isfile(location)
        and not came_by_git(repository, location)
    )


def discard(repository: Repository, path: str, wait: Mapping[str, Any]) -> None:
    """Remove a claim, and the folder with the last of them."""
    folder = repository.path(CLAIMS_FOLDER)
    os.unlink(os.path.join(folder, _name(repository, path, wait)))
    ignore_file = os.path.join(folder, ".gitignore")
    if os.listdir(folder) == [".gitignore"] and not came_by_git(repository, ignore_file):
        os.unlink(ignore_file)
        os.rmdir(folder)


def _name(repository: Repository, path: str, wait: Mapping[str, Any]) -> str:
    facts = (repository.common_dir, path, wait["opened_at"], wait["predicate"])
    return sha256(ascii(facts).encode()).hexdigest()
