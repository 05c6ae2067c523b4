"""The settings that live in git config, where no pull can change them.

To add one, add a line to `SETTINGS`. `gitthreads doctor` then checks its value too.
"""

from gitthreads.config import environment
from gitthreads.config.agent import seat_name
from gitthreads.errors import UsageError
from gitthreads.git.process import Process
from gitthreads.git.repository import LINKED_FOLDER, Repository

_BOOLEAN = ("true", "false")
_BOOLEAN_SPELLINGS = {
    **dict.fromkeys(("yes", "on", "1"), "true"),
    **dict.fromkeys(("no", "off", "0", ""), "false"),
}

# Each key, with the values that it may have.
SETTINGS = {
    "gitthreads.autoCommit": _BOOLEAN,
    "gitthreads.format": ("silver", "kt"),
    "gitthreads.promptRecall": _BOOLEAN,
    "gitthreads.reminder": ("line", "stop", "off"),
    "gitthreads.secrets": ("refuse", "warn"),
}


def start_reading(repository: Repository) -> Process:
    """For a caller that has other work to do while git runs. Give it to `GitConfig`."""
    return Process(repository, ["config", "-z", "--get-regexp", r"^(gitthreads\.|user\.name$)"])


class GitConfig:
    """`gitthreads.*` and the user's name, read with one git process."""

    def __init__(self, repository: Repository, started: Process | None = None) -> None:
        self._repository = repository
        answer = (started or start_reading(repository)).wait()
        if answer.status > 1:  # 1 is "none set"
            raise UsageError(f"cannot read git's settings: {answer.errors}")
        records = (record.partition("\n") for record in answer.fields)
        # git reads a key with no `=` as true.
        self._values = {key: value if has_value else "true" for key, has_value, value in records}

    @property
    def author(self) -> str:
        named = seat_name(self._repository) or environment.SESSION_ID.read().strip()
        return named or self._values.get("user.name", "").strip() or "unknown"

    def get(self, key: str) -> str | None:
        """One of the values that `SETTINGS` allows for the key, or None when it is unset."""
        choices, written = SETTINGS[key], self._values.get(key.lower())
        if written is None:
            return None
        value = written.lower()
        if choices == _BOOLEAN:
            value = _BOOLEAN_SPELLINGS.get(value, value)
        if value not in choices:
            raise UsageError(
                f"{key} is {written!r}, and must be {' or '.join(choices)}",
                hint=f"run `git config {key} {choices[0]}`",
            )
        return value

    def is_on(self, key: str) -> bool:
        return self.get(key) == "true"

    def unknown_keys(self) -> list[str]:
        return sorted(
            self._values.keys() - {"user.name", *map(str.lower, [*SETTINGS, LINKED_FOLDER])}
        )
