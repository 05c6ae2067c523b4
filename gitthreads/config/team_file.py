"""Parsing and checking the team's settings file."""

import re
from collections.abc import Iterator

from gitthreads.config.agents_toml import SettingsError, SettingsFile
from gitthreads.config.keys import PERSONAL_KEYS, TEAM_KEYS
from gitthreads.git.repository import LINKED_FOLDER
from gitthreads.text import one_line

# The key that it spoils (None for all of them), the line, the cause and the hint.
Mistake = tuple[str | None, int | None, str, str | None]


def parse_team_file(data: bytes, path: str) -> tuple[dict[str, object], list[Mistake]]:
    """The good values, and what is wrong with the rest."""
    try:
        file = SettingsFile(data, path)
    except SettingsError as error:
        return {}, [(None, error.line, error.message, error.hint)]
    values: dict[str, object] = {}
    mistakes: list[Mistake] = []
    for key, value in _flattened(file.tables):
        if key in TEAM_KEYS and TEAM_KEYS[key][0].accepts(value):
            values[key] = value
        else:
            mistakes.append((key, _line_of(key, file.text), *_cause_and_hint(key)))
    return values, mistakes


def _flattened(table: dict[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict) and prefix + name not in TEAM_KEYS and prefix.count(".") < 3:
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _cause_and_hint(key: str) -> tuple[str, str]:
    if key in TEAM_KEYS:
        return f"{key} must be {TEAM_KEYS[key][0].expected}", "fix the value, or remove it"
    if key in PERSONAL_KEYS or f"gitthreads.{key}" == LINKED_FOLDER:
        hint = f"remove it; each person may run `git config gitthreads.{key} VALUE`"
        return f"{key} is ignored, since a pull must not change it", hint
    return f"{one_line(key, 60)} is not a setting", f"use {', '.join(TEAM_KEYS)}"


def _line_of(key: str, text: str) -> int | None:
    """tomllib keeps no positions, so each part of the name is looked for after the one before."""
    position = 0
    for part in key.split("."):
        name = rf"(?m)(?:^|[\[.{{,])[ \t\"']*({re.escape(part)})(?=[ \t\"']*[=.\]])"
        if not (found := re.compile(name).search(text, position)):
            return None
        position = found.end()
    return text.count("\n", 0, position) + 1
