"""The value of a setting: from your git config, else the team's file, else its default."""

from functools import cached_property
from typing import Any

from gitthreads.config.git_config import GitConfig, may_be_set
from gitthreads.config.keys import PERSONAL_KEYS, TEAM_KEYS
from gitthreads.errors import FileError, UsageError
from gitthreads.git.repository import Repository, confined
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.store.paths import TEAM_FILE
from gitthreads.system.files import read_file

_SIZE_LIMIT = 64 << 10
_MEMO = "text:team settings"


class Settings:
    def __init__(self, repository: Repository, *, in_hook: bool = False) -> None:
        """A hook starts git only for a key that one of the usual files may set."""
        self._repository = repository
        self._in_hook = in_hook

    @cached_property
    def git(self) -> GitConfig:
        return GitConfig(self._repository)

    def get(self, key: str, *, strict: bool = False) -> Any:
        """A mistake in the team's file counts as unset, unless `strict`: it must not stop hooks."""
        asks_git = not self._in_hook or may_be_set(self._repository, key)
        if asks_git and (own := self.git.get(key)) is not None:
            return own
        if key in PERSONAL_KEYS:
            return PERSONAL_KEYS[key][1]
        if strict and (mistakes := self.mistakes(key)):
            raise mistakes[0]
        return self._team[0].get(key, TEAM_KEYS[key][1])

    def mistakes(self, key: str | None = None) -> list[UsageError]:
        return [
            UsageError(cause, path=TEAM_FILE, line=line, hint=hint)
            for spoiled, line, cause, hint in self._team[1]
            if key is None or spoiled in (key, None)
        ]

    @cached_property
    def _team(self) -> Any:
        return _read_team_file(self._repository)


def team_mistakes(repository: Repository) -> list[UsageError]:
    """What is wrong in the team's file. It starts no process."""
    return Settings(repository).mistakes()


def _read_team_file(repository: Repository) -> Any:
    try:
        data = read_file(confined(repository, TEAM_FILE), _SIZE_LIMIT, TEAM_FILE)
    except FileError as error:
        return {}, [(None, None, error.message, error.hint)]
    if data is None:
        return {}, []
    if (parsed := read_memo(repository, _MEMO, data)) is None:
        # With tomllib and the encodings, it would add a fifth to a hook's time.
        from gitthreads.config.team_file import parse_team_file

        write_memo(repository, _MEMO, data, parsed := parse_team_file(data, TEAM_FILE))
    return parsed
