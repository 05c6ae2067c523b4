"""One file for each coding agent, holding all that is particular to it.

To add an agent, add a file here that subclasses `base.Adapter` and names an instance `ADAPTER`,
and give `_sender` a way to tell its events. A hook loads only the file of the agent that called.
"""

import os
import sys
from typing import TYPE_CHECKING

from gitthreads.agents.adapters.base import Adapter, Fields

if TYPE_CHECKING:  # loaded on first use
    ADAPTERS: dict[str, Adapter]
    WITH_HOOKS: list[Adapter]
    BY_PRECEDENCE: list[Adapter]

_GEMINI_EVENTS = ("BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool")
_GEMINI_EVENTS_OF_COMPRESSION = ("PreCompress", "BeforeModel")


def sender_of(sent: Fields) -> Adapter:
    """The agent that sent this to a hook. Its settings cannot say: agents run each other's."""
    return _load(_sender(sent))


def _sender(sent: Fields) -> str:
    event, session = sent.text("hook_event_name"), sent.text("session_id")
    if "workspace_roots" in sent.values:
        return "cursor"
    if event in (*_GEMINI_EVENTS, *_GEMINI_EVENTS_OF_COMPRESSION) or (
        session and session == os.environ.get("GEMINI_SESSION_ID")
    ):
        return "gemini"
    # Outside a turn its events cannot be told from Claude Code's, and need not be.
    if "turn_id" in sent.values or event == "Interrupt":
        return "codex"
    # The plugin of 0.2.1 does not name itself.
    tool = sent.text("tool_name")
    is_patch = "patchText" in sent.inside("tool_input").values
    if sent.flag("opencode") or is_patch or tool in ("read", "edit", "write", "bash"):
        return "opencode"
    return "copilot" if "timestamp" in sent.values else "claude"


def _load(file: str) -> Adapter:
    __import__(module := f"{__name__}.{file}")  # importlib would add to each hook's time
    adapter: Adapter = sys.modules[module].ADAPTER
    return adapter


def __getattr__(name: str) -> object:
    if name not in ("ADAPTERS", "WITH_HOOKS", "BY_PRECEDENCE"):
        raise AttributeError(name)
    files = sorted(os.listdir(os.path.dirname(__file__)))
    stems = [file[:-3] for file in files if file.endswith(".py") and file[0].isalpha()]
    every = [_load(stem) for stem in stems if stem != "base"]
    every.sort(key=lambda adapter: not adapter.has_hooks)
    with_hooks = [adapter for adapter in every if adapter.has_hooks]
    globals().update(
        ADAPTERS={adapter.name: adapter for adapter in every},
        WITH_HOOKS=with_hooks,
        BY_PRECEDENCE=sorted(with_hooks, key=lambda adapter: -adapter.precedence),
    )
    return globals()[name]
