"""The environment variables that configure gitthreads.

scripts/reference copies the `#:` comments into the manual.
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


#: an entry's author, and your seat. Otherwise `COGOS_SESSION_ID`, then git's `user.name`
AUTHOR = Variable("GITTHREADS_AUTHOR")
#: the pause between two writes to GitHub: 1 s, as GitHub asks
GITHUB_PAUSE = SecondsVariable("GITTHREADS_GITHUB_PAUSE", 1, allow_zero=True)

# Named as CogOS and ai-dev-baseline name them, so that their users' settings carry over.
#: a new wait's owner. Otherwise `--author`, then `GITTHREADS_AUTHOR`
SESSION_ID = Variable("COGOS_SESSION_ID")
#: where CogOS's settings file is, for the pull request gate
COGOS_CONFIG = Variable("COGOS_THREADS_CONFIG")
#: the registry that `import cogos` reads
COGOS_REGISTRY = Variable("COGOS_THREADS_STATE")
#: the prompt hook's time for one predicate: 3 s
HOOK_PREDICATE_TIMEOUT = SecondsVariable("COGOS_THREADS_PREDICATE_TIMEOUT", 3)
#: the prompt hook's time for all predicates: 4 s
HOOK_TOTAL_BUDGET = SecondsVariable("COGOS_THREADS_TOTAL_BUDGET", 4)
#: where the ledger is, from the repository's root
LEDGER_PATH = Variable("ADB_PATTERN_LEDGER")
#: how long a writer waits for the ledger's lock: 10 s
LEDGER_LOCK_WAIT = SecondsVariable("ADB_PATTERN_LOCK_WAIT_SECS", 10, allow_zero=True, maximum=1e9)

# Defined by other programs and conventions. An agent's own are in its adapter.
#: the GitHub repository, as for `gh`
GH_REPO = Variable("GH_REPO")
#: that a terminal gets no colour
NO_COLOR = Variable("NO_COLOR")
#: if `dumb`, that a terminal gets plain output
TERM = Variable("TERM")
#: the tmux server of a seat that you register
TMUX = Variable("TMUX")
#: where tmux keeps its sockets
TMUX_TMPDIR = Variable("TMUX_TMPDIR")
#: to `doctor`, whether gitthreads is on the path only through a virtual environment
VIRTUAL_ENV = Variable("VIRTUAL_ENV")
#: where the model for recall by meaning is kept
XDG_CACHE_HOME = Variable("XDG_CACHE_HOME")
#: where `gitthreads/config.json` is
XDG_CONFIG_HOME = Variable("XDG_CONFIG_HOME")
#: where private and personal threads are kept
XDG_DATA_HOME = Variable("XDG_DATA_HOME")
#: where your approvals are kept
XDG_STATE_HOME = Variable("XDG_STATE_HOME")


def with_author(name: str) -> dict[str, str]:
    """The environment for a program that runs as this seat, whoever starts it."""
    return {**os.environ, AUTHOR.name: name}
