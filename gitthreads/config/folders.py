"""Where the user's own settings and state are. Hooks import this, so it loads nothing slow."""

import os

from gitthreads.config import environment


def state_folder() -> str:
    return _xdg_folder(environment.XDG_STATE_HOME, "~/.local/state")


def config_files() -> tuple[str, str]:
    """The user's JSON settings: gitthreads' own file, then CogOS's."""
    own = os.path.join(_xdg_folder(environment.XDG_CONFIG_HOME, "~/.config"), "config.json")
    cogos = environment.COGOS_CONFIG.read() or "~/.cog/status/threads-config.json"
    return own, os.path.expanduser(cogos)


def _xdg_folder(variable: environment.Variable, default: str) -> str:
    base = variable.read()
    # A relative base is ignored: it would point into the repository, which a pull can change.
    return os.path.join(base if os.path.isabs(base) else os.path.expanduser(default), "gitthreads")
