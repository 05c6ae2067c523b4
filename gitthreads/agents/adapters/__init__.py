"""One file for each coding agent, holding all that is particular to it.

To add an agent, add a file here that subclasses `base.Adapter` and names an instance `ADAPTER`.
Hooks load every file here before each tool call, so they import nothing slow.
"""

import os
from importlib import import_module

from gitthreads.agents.adapters.base import Adapter, Fields


def _load() -> dict[str, Adapter]:
    files = sorted(os.listdir(os.path.dirname(__file__)))
    names = [file[:-3] for file in files if file.endswith(".py") and file[0].isalpha()]
    modules = [import_module(f"{__name__}.{name}") for name in names if name != "base"]
    adapters = sorted((module.ADAPTER for module in modules), key=lambda each: not each.has_hooks)
    return {adapter.name: adapter for adapter in adapters}


ADAPTERS = _load()
WITH_HOOKS = [adapter for adapter in ADAPTERS.values() if adapter.has_hooks]
BY_PRECEDENCE = sorted(WITH_HOOKS, key=lambda adapter: -adapter.precedence)


def sender_of(sent: Fields) -> Adapter:
    """The agent that sent this to a hook. Its settings cannot say: agents run each other's."""
    return next(adapter for adapter in BY_PRECEDENCE if adapter.recognises(sent))
