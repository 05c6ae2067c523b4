"""Reading our part of git config, which no pull can change."""

import os

from gitthreads.config.keys import PERSONAL_KEYS, TEAM_KEYS
from gitthreads.errors import FileError, UsageError
from gitthreads.git.process import ask
from gitthreads.git.repository import LINKED_FOLDER, Repository
from gitthreads.system.files import read_file


def may_be_set(repository: Repository, key: str) -> bool:
    """False if no file of the user's or the repository's names the key, or includes another.

    Asking git would be a seventh of the prompt hook's time.
    """
    home = os.path.expanduser("~")
    files = [f"{repository.common_dir}/config", f"{repository.git_dir}/config.worktree"]
    files += [f"{os.environ.get('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config"]
    files += [f"{home}/.gitconfig", "/etc/gitconfig"]
    try:
        text = b"".join(read_file(file, 1 << 20) or b"" for file in files).lower()
    except FileError:
        return True
    is_redirected = any(
        name.startswith("GIT_CONFIG") and name != "GIT_CONFIG_NOSYSTEM" for name in os.environ
    )
    return is_redirected or b"[include" in text or key.rpartition(".")[2].lower().encode() in text


class GitConfig:
    """`gitthreads.*` and the user's name, read with one git process."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        answer = ask(repository, "config", "-z", "--get-regexp", r"^(gitthreads\.|user\.name$)")
        if answer.status > 1:  # 1 is "none set"
            raise UsageError(f"cannot read git's settings: {answer.errors}")
        self._values: dict[str, list[str]] = {}
        for key, has_value, value in (record.partition("\n") for record in answer.fields):
            # git reads a key with no `=` as true.
            self._values.setdefault(key, []).append(value if has_value else "true")

    @property
    def user_name(self) -> str:
        return self._values.get("user.name", [""])[-1].strip()

    def get(self, key: str) -> object:
        """The value of `gitthreads.KEY`, or None when it is unset."""
        kind, name = (TEAM_KEYS | PERSONAL_KEYS)[key][0], f"gitthreads.{key}"
        if (written := self._values.get(name.lower())) is None:
            return None
        if not kind.accepts(value := kind.from_git(written)):
            raise UsageError(
                f"{name} is {written[-1]!r}, and must be {kind.expected}",
                hint=f"run `git config {name} VALUE`, or `git config --unset-all {name}`",
            )
        return value

    def unknown_keys(self) -> list[str]:
        known = {f"gitthreads.{key}".lower() for key in TEAM_KEYS | PERSONAL_KEYS}
        return sorted(self._values.keys() - {"user.name", LINKED_FOLDER.lower(), *known})
