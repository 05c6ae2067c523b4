"""The user's own folders. Hooks import this, so it loads nothing slow."""

import os

from gitthreads.config import environment


def state_folder() -> str:
    return _xdg_folder(environment.XDG_STATE_HOME, "~/.local/state")


def cache_folder() -> str:
    return _xdg_folder(environment.XDG_CACHE_HOME, "~/.cache")


def meaning_file() -> str:
    """`init --meaning` writes it. It is outside the cache, so that a lost model is noticed."""
    return os.path.join(state_folder(), "meaning.json")


def uses_meaning() -> bool:
    return os.path.exists(meaning_file())


def data_folder() -> str:
    return _xdg_folder(environment.XDG_DATA_HOME, "~/.local/share")


def config_files() -> tuple[str, str]:
    """The user's JSON settings: gitthreads' own file, then CogOS's."""
    own = os.path.join(_xdg_folder(environment.XDG_CONFIG_HOME, "~/.config"), "config.json")
    cogos = environment.COGOS_CONFIG.read() or "~/.cog/status/threads-config.json"
    return own, os.path.expanduser(cogos)


def _xdg_folder(variable: environment.Variable, default: str) -> str:
    base = variable.read()
    # A relative base is ignored: it would point into the repository, which a pull can change.
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser(default), "gitthreads")
