"""How this clone is set up: its config, tracked files, attributes and local state."""

import os

from gitthreads.git.process import ask, literal, run
from gitthreads.git.repository import Repository


def worktree_state_dir(repository: Repository) -> str:
    """State of one worktree that, unlike its cache, cannot be rebuilt."""
    return os.path.join(repository.git_dir, "gitthreads")


def shallow_commits(repository: Repository) -> list[str]:
    """The commits of a shallow clone whose parents are missing."""
    try:
        with open(os.path.join(repository.common_dir, "shallow"), encoding="ascii") as file:
            return file.read().split()
    except (OSError, ValueError):
        return []


def is_tracked(repository: Repository, path: str) -> bool:
    return bool(ask(repository, "ls-files", "--", literal(path)).checked().output)


def attribute_of(repository: Repository, path: str, name: str) -> str:
    """A git attribute's value, or `set`, `unset` or `unspecified`."""
    return ask(repository, "check-attr", "-z", name, "--", path).checked().fields[2]


def came_by_git(repository: Repository, location: str) -> bool:
    """Whether git tracks this file, so that a pull could change it (home may be a work tree)."""
    root = os.path.join(repository.root, "")
    for path in {os.path.abspath(location), os.path.realpath(location)}:
        if path.startswith(root):
            inside = path.removeprefix(root)
            tracked = ask(repository, "ls-files", "-z", "--", literal(inside.split(os.sep)[0]))
            # A tracked link or submodule on the way there counts as well.
            if not tracked.ok or any(
                f"{inside}/".startswith(f"{name}/") for name in tracked.fields
            ):
                return True
    return False


def get_config(repository: Repository, key: str) -> str | None:
    result = ask(repository, "config", "--get", key)
    return result.text if result.ok else None


def set_config(repository: Repository, key: str, value: str) -> None:
    """Set a key for this clone and all its worktrees."""
    run(repository, "config", "--local", "--replace-all", key, value).checked()


def unset_config(repository: Repository, key: str) -> bool:
    """Remove this clone's value of a key, and say whether it had one."""
    return run(repository, "config", "--local", "--unset-all", key).ok
