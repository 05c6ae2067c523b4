"""The settings that live in git config, where no pull can change them."""

import os

from gitthreads.errors import UsageError
from gitthreads.git.process import ask, run
from gitthreads.git.repository import Repository

_BOOLEANS = {
    **dict.fromkeys(("true", "yes", "on", "1"), True),
    **dict.fromkeys(("false", "no", "off", "0", ""), False),
}


class Settings:
    """`gitthreads.*` and the user's name, read with one git process."""

    def __init__(self, repository: Repository) -> None:
        answer = ask(repository, "config", "-z", "--get-regexp", r"^(gitthreads\.|user\.name$)")
        if answer.status > 1:  # 1 is "none set"
            raise UsageError(f"cannot read git's settings: {answer.errors}")
        records = (record.partition("\n") for record in answer.fields)
        # git reads a key with no `=` as true.
        self._values = {key: value if has_value else "true" for key, has_value, value in records}

    @property
    def author(self) -> str:
        return (
            os.environ.get("GITTHREADS_AUTHOR", "").strip()
            or os.environ.get("COGOS_SESSION_ID", "").strip()
            or self._values.get("user.name", "").strip()
            or "unknown"
        )

    @property
    def auto_commit(self) -> bool:
        value = self._values.get("gitthreads.autocommit", "false")
        if value.lower() not in _BOOLEANS:
            raise _wrong("gitthreads.autoCommit", value, "true", "false")
        return _BOOLEANS[value.lower()]

    @property
    def format(self) -> str | None:
        value = self._values.get("gitthreads.format")
        if value is not None and value.lower() not in ("silver", "kt"):
            raise _wrong("gitthreads.format", value, "silver", "kt")
        return value.lower() if value else None


def get_config(repository: Repository, key: str) -> str | None:
    answer = ask(repository, "config", "--get", key)
    return answer.text if answer.ok else None


def set_config(repository: Repository, key: str, value: str) -> None:
    """Set a key for this clone and all its worktrees."""
    run(repository, "config", "--local", "--replace-all", key, value).checked()


def _wrong(key: str, value: str, one: str, other: str) -> UsageError:
    return UsageError(
        f"{key} is {value!r}, and must be {one} or {other}", hint=f"run `git config {key} {one}`"
    )
