"""agents.toml: the repository's, then the user's. A malformed value is always an error."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitthreads.errors import FileError, UsageError, recast
from gitthreads.formats.encoding import decode
from gitthreads.git.repository import Repository, confined
from gitthreads.system.files import read_file

FILE_NAME = "agents.toml"
USER_FILE = "~/.config/ai-dev-baseline/agents.toml"
DEFAULT_THRESHOLD = 2
_SIZE_LIMIT = 1 << 20


class SettingsError(UsageError):
    """An agents.toml that cannot be read, or a malformed value in one."""


class Threshold(NamedTuple):
    """How many hits make a pattern. `source` is `flag`, `agents.toml`, `global` or `built-in`."""

    value: int
    source: str

    def to_json(self) -> dict[str, object]:
        return {"threshold": self.value, "threshold_source": self.source}


class SettingsFile:
    """One agents.toml, from disk or from a commit. A getter gives None for a key that is unset.

    Messages never quote the file, which may have arrived by a pull; hints may.
    """

    def __init__(self, data: bytes, path: str, source: str = FILE_NAME) -> None:
        import tomllib  # a heavy library, for a file that few repositories have

        self.path = path
        self.source = source
        try:
            self.text = re.sub(r"\r+\n?", "\n", decode(data, path).text)
            self.tables = tomllib.loads(self.text)
        except FileError as error:
            raise recast(error, SettingsError) from error
        except (ValueError, RecursionError) as error:
            cause, _, place = str(error).partition(" (at ")
            found = re.match(r"line (\d+)", place)
            line = int(found[1]) if found else self.text.rstrip().count("\n") + 1
            if "\xa0" in self.text.split("\n")[line - 1]:
                cause += " (the line holds a no-break space)"
            raise SettingsError(
                "not valid TOML", path=path, line=line, hint=f"fix the syntax: {cause}"
            ) from error

    def table(self, name: str) -> dict[str, object] | None:
        found = self.tables.get(name)
        if found is None or isinstance(found, dict):
            return found
        raise SettingsError(f"{name} must be a table, [{name}]", path=self.path)

    def value(self, table: str, key: str) -> object:
        return (self.table(table) or {}).get(key)

    def whole_number(self, table: str, key: str, minimum: int) -> int | None:
        value = self.value(table, key)
        if isinstance(value, str) and re.fullmatch("[0-9]{1,18}", value):
            value = int(value)  # ai-dev-baseline takes "3"
        if value is None or (type(value) is int and value >= minimum):
            return value
        raise self.malformed(table, key, f"a whole number, {minimum} or more")

    def strings(self, table: str, key: str) -> list[str] | None:
        value = self.value(table, key)
        if value is None:
            return None
        if isinstance(value, list) and all(isinstance(one, str) and one.strip() for one in value):
            return value
        raise self.malformed(table, key, 'a list of names, such as ["one", "two"]')

    def malformed(self, table: str, key: str, expected: str, within: str = "") -> SettingsError:
        """The error for a value that is not what it must be, with its line if that can be found.

        `within` is the dotted name of the table's own table that holds the key.
        """
        last_part = rf"(?s:.*?)\.[\"']?{re.escape(within.rpartition('.')[2])}" if within else r"\b"
        start = re.search(rf"(?m)^[ \t]*\[?[ \t]*{re.escape(table)}{last_part}", self.text)
        assignment = re.compile(rf"(?m)^[^#\n]*?\b{re.escape(key)}[\"']?[ \t]*=")
        found = start and assignment.search(self.text, self.text.rfind("\n", 0, start.end()) + 1)
        return SettingsError(
            f"[{table}{'.' * bool(within)}{within}] {key} must be {expected}",
            path=self.path,
            line=self.text.count("\n", 0, found.start()) + 1 if found else None,
            hint="fix the value, or remove it to get the default",
        )


def repository_file(repository: Repository) -> SettingsFile | None:
    """The work tree's agents.toml, if there is one."""
    try:
        data = read_file(confined(repository, FILE_NAME), _SIZE_LIMIT, FILE_NAME)
    except FileError as error:
        raise recast(error, SettingsError) from error
    return None if data is None else SettingsFile(data, FILE_NAME)


def user_file() -> SettingsFile | None:
    """The user's agents.toml, if there is one."""
    try:
        data = read_file(os.path.expanduser(USER_FILE), _SIZE_LIMIT, USER_FILE)
    except FileError as error:
        raise recast(error, SettingsError) from error
    return None if data is None else SettingsFile(data, USER_FILE, "global")


def settings_files(repository: Repository) -> Iterator[SettingsFile]:
    """The files that exist, highest priority first, each read only when it is reached."""
    if file := repository_file(repository):
        yield file
    if file := user_file():
        yield file


def read_threshold(repository: Repository, flag: int | None = None) -> Threshold:
    if flag is not None:
        if type(flag) is not int or flag < 1:
            raise UsageError(f"the threshold must be a whole number, 1 or more, not {flag!r}")
        return Threshold(flag, "flag")
    for file in settings_files(repository):
        if value := file.whole_number("patterns", "threshold", minimum=1):
            return Threshold(value, file.source)
    return Threshold(DEFAULT_THRESHOLD, "built-in")
