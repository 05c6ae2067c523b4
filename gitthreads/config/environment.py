"""The environment variables that configure gitthreads. To add one, add a line to the list below.

Hooks import this module, so it loads nothing slow.
"""

import os

from gitthreads.errors import UsageError


class Variable:
    def __init__(self, name: str) -> None:
        self.name = name

    def read(self) -> str:
        """The current value; empty when it is unset."""
        return os.environ.get(self.name, "")


class SecondsVariable:
    """A length of time, such as `3`, `0.5` or `2m`."""

    def __init__(
        self, name: str, default: float, *, allow_zero: bool = False, maximum: float = 3600
    ) -> None:
        self.name = name
        self.default = default
        self._allow_zero = allow_zero
        self._maximum = maximum

    def read(self) -> float:
        """The seconds, or the default when it is unset. A bad value is a `UsageError`."""
        if not (value := os.environ.get(self.name)):
            return self.default
        from gitthreads.times import parse_seconds  # would add an eighth to a tool hook's time

        return parse_seconds(value, self.name, allow_zero=self._allow_zero, maximum=self._maximum)

    def read_or_default(self) -> float:
        """For hooks, which must do their work even when the value is bad."""
        try:
            return self.read()
        except UsageError:
            return self.default


AUTHOR = Variable("GITTHREADS_AUTHOR")
GITHUB_PAUSE = SecondsVariable("GITTHREADS_GITHUB_PAUSE", 1, allow_zero=True)

# Named as CogOS and ai-dev-baseline name them, so that their users' settings carry over.
SESSION_ID = Variable("COGOS_SESSION_ID")
COGOS_CONFIG = Variable("COGOS_THREADS_CONFIG")
COGOS_REGISTRY = Variable("COGOS_THREADS_STATE")
HOOK_PREDICATE_TIMEOUT = SecondsVariable("COGOS_THREADS_PREDICATE_TIMEOUT", 3)
HOOK_TOTAL_BUDGET = SecondsVariable("COGOS_THREADS_TOTAL_BUDGET", 4)
LEDGER_PATH = Variable("ADB_PATTERN_LEDGER")
LEDGER_LOCK_WAIT = SecondsVariable("ADB_PATTERN_LOCK_WAIT_SECS", 10, allow_zero=True, maximum=1e9)

# Defined by other programs and conventions. An agent's own are in its adapter.
GH_REPO = Variable("GH_REPO")
NO_COLOR = Variable("NO_COLOR")
TERM = Variable("TERM")
TMUX = Variable("TMUX")
TMUX_TMPDIR = Variable("TMUX_TMPDIR")
VIRTUAL_ENV = Variable("VIRTUAL_ENV")
XDG_CACHE_HOME = Variable("XDG_CACHE_HOME")
XDG_CONFIG_HOME = Variable("XDG_CONFIG_HOME")
XDG_DATA_HOME = Variable("XDG_DATA_HOME")
XDG_STATE_HOME = Variable("XDG_STATE_HOME")


def with_author(name: str) -> dict[str, str]:
    """The environment for a program that runs as this seat, whoever starts it."""
    return {**os.environ, AUTHOR.name: name}
