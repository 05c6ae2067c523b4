"""Reading and writing one key of git config."""

from gitthreads.git.process import ask, run
from gitthreads.git.repository import Repository


def get_config(repository: Repository, key: str) -> str | None:
    result = ask(repository, "config", "--get", key)
    return result.text if result.ok else None


def set_config(repository: Repository, key: str, value: str) -> None:
    """Set a key for this clone and all its worktrees."""
    run(repository, "config", "--local", "--replace-all", key, value).checked()


def unset_config(repository: Repository, key: str) -> bool:
    """Remove this clone's value of a key, and say whether it had one."""
    return run(repository, "config", "--local", "--unset-all", key).ok
