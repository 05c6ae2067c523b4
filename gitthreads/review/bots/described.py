"""Bots that agents.toml describes, or changes, under `[reviewers.signals.LOGIN]`."""

import re
from typing import Any

from gitthreads.config.agents_toml import SettingsFile
from gitthreads.review.bots.known import Bot, known_bot, plain_login

_PATTERNS = ("running", "clean", "findings", "failed", "ignore", "commit")
_KEYS = (*_PATTERNS, "check", "logins")


def described_bots(file: SettingsFile) -> dict[str, Bot]:
    tables = file.value("reviewers", "signals")
    if tables is None:
        return {}
    if not isinstance(tables, dict) or not all(isinstance(one, dict) for one in tables.values()):
        raise file.malformed("reviewers", "signals", "tables such as [reviewers.signals.LOGIN]")
    bots = [_described(file, login, fields) for login, fields in tables.items()]
    return {bot.logins[0]: bot for bot in bots}


def _described(file: SettingsFile, login: str, fields: dict[str, Any]) -> Bot:
    for key, value in fields.items():
        if expected := _unmet_expectation(key, value):
            raise file.malformed("reviewers", key, expected, within=f"signals.{login}")
    bot = known_bot(login) or Bot((plain_login(login),), plus_one="clean" not in fields)
    logins = (*bot.logins, *map(plain_login, fields.get("logins", ())))
    changes: dict[str, Any] = {**fields, "logins": logins}
    return bot._replace(**changes)


def _unmet_expectation(key: str, value: object) -> str | None:
    if key not in _KEYS:
        return f"spelled as one of {', '.join(_KEYS)}"
    if key == "logins":
        is_valid = isinstance(value, list) and all(isinstance(one, str) and one for one in value)
        return None if is_valid else 'a list of logins, such as ["one", "two"]'
    if not isinstance(value, str):
        return "text, in quotes"
    if key == "check" or not value:
        return None
    try:
        pattern = re.compile(value)
    except (re.error, OverflowError, RecursionError):
        return "a regular expression"
    if key == "commit" and pattern.groups != 1:
        return "a regular expression with one group, round the commit's id"
    if key == "clean" and pattern.search(""):
        return "a regular expression that does not match empty text"
    return None
