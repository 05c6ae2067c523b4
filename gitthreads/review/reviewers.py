"""Who reviews, how each is asked, and how often: `[reviewers]` in agents.toml."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from gitthreads.config.agents_toml import (
    FILE_NAME,
    SettingsError,
    SettingsFile,
    repository_file,
    settings_files,
    user_file,
)
from gitthreads.errors import recast
from gitthreads.git.default_branch import find_default_branch
from gitthreads.git.refs import read_at, short_ref
from gitthreads.git.repository import Repository
from gitthreads.github.client import GitHub
from gitthreads.review.bots.known import KNOWN_BOTS, Bot, known_bot, plain_login
from gitthreads.review.errors import NoReviewersError, ReviewSettingsError

USUAL_BOTS = (
    "chatgpt-codex-connector",
    "gemini-code-assist",
    *(f"{login}[bot]" for bot in KNOWN_BOTS for login in bot.logins),
    "github-actions[bot]",
)
DEFAULT_MAX_ROUNDS = 6
_TABLE = "reviewers"
_APP = "[bot]"
_LANDED = """query LandedSettings($owner: String!, $name: String!) {
  repository(owner: $owner, name: $name) {
    object(expression: "HEAD:agents.toml") { __typename ... on Blob { text } } } }"""
_PATTERNS = ("running", "clean", "findings", "failed", "ignore", "commit")
_KEYS = (*_PATTERNS, "check", "logins")


class Author(NamedTuple):
    login: str
    is_app: bool

    @classmethod
    def read(cls, account: dict[str, Any] | None) -> "Author | None":
        """From GraphQL's or REST's spelling. A deleted account is None."""
        if not account:
            return None
        login = account["login"]
        kind = account.get("__typename") or account.get("type")
        return cls(login, login.endswith(_APP) or kind == "Bot")

    def is_named(self, declared: str) -> bool:
        """`foo` names a person or an app, and `foo[bot]` only an app."""
        wants_app = declared.lower().endswith(_APP)
        return plain_login(self.login) == plain_login(declared) and (self.is_app or not wants_app)


class Reviewers(NamedTuple):
    """`declared` is None when no file sets `bots`, and `source` is the file that does."""

    declared: tuple[str, ...] | None
    source: str | None
    max_rounds: int
    triggers: dict[str, str]
    described: dict[str, Bot]

    @property
    def bots(self) -> tuple[str, ...]:
        """Whose threads may be resolved."""
        return USUAL_BOTS if self.declared is None else self.declared

    def require_declared(self) -> tuple[str, ...]:
        if self.declared is None:
            raise NoReviewersError(
                "no reviewers are declared",
                hint=f'add `bots = ["LOGIN"]` under `[reviewers]` in {FILE_NAME}',
            )
        return self.declared

    def lists(self, author: Author | None) -> bool:
        return any(self.is_author(name, author) for name in self.bots)

    def bot(self, reviewer: str) -> Bot | None:
        """How the reviewer reports, if agents.toml or the built-in table says."""
        login = plain_login(reviewer)
        described = (bot for bot in self.described.values() if login in bot.logins)
        return next(described, None) or known_bot(login)

    def is_author(self, reviewer: str, author: Author | None) -> bool:
        if author is None:
            return False
        return author.is_named(reviewer) or (
            author.is_app and self.is_app_of(reviewer, author.login)
        )

    def is_app_of(self, reviewer: str, app: str | None) -> bool:
        """GitHub spells one app in several ways, and any of them declares it."""
        return plain_login(app or "") in self._logins(reviewer)

    def trigger(self, reviewer: str) -> str | None:
        bot = self.bot(reviewer)
        own = (self.triggers.get(login) for login in self._logins(reviewer))
        return next(filter(None, own), None) or (bot and bot.trigger) or None

    def requested_as(self, reviewer: str) -> str | None:
        """The login to send a review request to, for a bot that no comment can start."""
        bot = self.bot(reviewer)
        return f"{bot.logins[0]}{_APP}" if bot and bot.by_request else None

    def _logins(self, reviewer: str) -> tuple[str, ...]:
        bot = self.bot(reviewer)
        return bot.logins if bot else (plain_login(reviewer),)


def read_reviewers(repository: Repository, github: GitHub) -> Reviewers:
    with as_review_settings():
        return declared_in(_files(repository, github))


@contextmanager
def as_review_settings() -> Iterator[None]:
    """A bad setting is a usage error to the ledger, and has an exit code of its own here."""
    try:
        yield
    except SettingsError as error:
        raise recast(error, ReviewSettingsError) from error


def _files(repository: Repository, github: GitHub) -> list[SettingsFile]:
    """Strongest first. A table on the default branch hides the pull request's own altogether."""
    for data, revision in _landed_versions(repository, github):
        landed = SettingsFile(data, f"{revision}:{FILE_NAME}")
        if landed.table(_TABLE) is not None:
            return [landed, *filter(None, [user_file()])]
    return list(settings_files(repository))


def _landed_versions(repository: Repository, github: GitHub) -> Iterator[tuple[bytes, str]]:
    """The default branch's file, newest first. GitHub is asked only if none of these will do."""
    branch = find_default_branch(repository)
    refs = branch.newest_first() if branch else []
    for ref in refs:
        if data := read_at(repository, ref, FILE_NAME):
            yield data, short_ref(ref)
    own = repository_file(repository)
    # This clone may lack the default branch, as in CI, or be behind the one on GitHub.
    if not refs or (own and own.table(_TABLE) is not None):
        declared_in(list(settings_files(repository)))  # a malformed value is found before live work
        blob = github.query(_LANDED, "repository").get("object") or {}
        if isinstance(text := blob.get("text"), str):
            yield text.encode("utf-8", "replace"), "GitHub's default branch"
        elif blob.get("__typename") == "Blob":
            raise SettingsError(f"GitHub cannot show the default branch's {FILE_NAME} as text")


def declared_in(files: list[SettingsFile]) -> Reviewers:
    declared, source, max_rounds = None, None, DEFAULT_MAX_ROUNDS
    triggers: dict[str, str] = {}
    described: dict[str, Bot] = {}
    for file in reversed(files):
        for key in (file.table(_TABLE) or {}).keys() & {"bot", "max-rounds", "trigger"}:
            raise file.malformed(_TABLE, key, "spelled bots, max_rounds or triggers")
        if (bots := _bots(file)) is not None:
            declared, source = bots, file.path
        if (rounds := file.whole_number(_TABLE, "max_rounds", minimum=0)) is not None:
            max_rounds = rounds
        triggers |= _triggers(file)
        described |= _described_bots(file)
    return Reviewers(declared, source, max_rounds, triggers, described)


def _bots(file: SettingsFile) -> tuple[str, ...] | None:
    logins = file.strings(_TABLE, "bots")
    if logins is None:
        return None
    if not all(re.fullmatch(r"(?ai)[\w.-]+(\[bot\])?", login) for login in logins):
        raise file.malformed(_TABLE, "bots", 'a list of exact logins, such as ["one", "two[bot]"]')
    return tuple(dict.fromkeys(logins))


def _triggers(file: SettingsFile) -> dict[str, str]:
    table = file.value(_TABLE, "triggers")
    if table is None:
        return {}
    if not isinstance(table, dict) or not all(
        isinstance(text, str) and text.strip() and text.isprintable() for text in table.values()
    ):
        raise file.malformed(_TABLE, "triggers", 'a table such as { some-login = "/review" }')
    return {plain_login(login): text.strip() for login, text in table.items()}


def _described_bots(file: SettingsFile) -> dict[str, Bot]:
    tables = file.value(_TABLE, "signals")
    if tables is None:
        return {}
    if not isinstance(tables, dict) or not all(isinstance(one, dict) for one in tables.values()):
        raise file.malformed(_TABLE, "signals", "tables such as [reviewers.signals.LOGIN]")
    bots = [_described(file, login, fields) for login, fields in tables.items()]
    return {bot.logins[0]: bot for bot in bots}


def _described(file: SettingsFile, login: str, fields: dict[str, Any]) -> Bot:
    for key, value in fields.items():
        if expected := _unmet_expectation(key, value):
            raise file.malformed(_TABLE, key, expected, within=f"signals.{login}")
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
