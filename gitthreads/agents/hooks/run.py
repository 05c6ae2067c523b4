"""`gitthreads hook NAME`: JSON in, JSON or nothing out, and always exit 0.

A failure is reported to the agent as text. Nothing goes to standard error, because an agent may
read that as the reply. A hook is chosen by name, like a command, and loads only its own module.
"""

import json
import os
import re
import sys
from collections.abc import Callable
from functools import partial

from gitthreads.agents.adapters import sender_of
from gitthreads.agents.adapters.base import OTHER_HOOK_NAMES, Adapter, Fields, Json
from gitthreads.agents.event import Event
from gitthreads.agents.hooks.framing import counted, encoded, framed
from gitthreads.agents.hooks.once import is_first
from gitthreads.agents.hooks.turn_files import TurnFiles
from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.store.paths import CLAIMS_FOLDER
from gitthreads.store.project import find_project
from gitthreads.text import one_line

HOOKS = ("session-start", "subagent", "compress", "prompt", "before-tool", "file", "stop")
_Check = Callable[[Repository, Adapter, Event], Json | None]

_INPUT_BYTES = 64 << 20
# An agent allows a check ten seconds, and then says nothing.
_CHECKING_SECONDS = 8


def run_hook(words: list[str]) -> int:
    try:
        name = words[0] if words else ""
        if name in (*HOOKS, *OTHER_HOOK_NAMES):
            _send(answer(name, _read_input()))
    except BaseException:  # whatever went wrong, it must not block a prompt
        pass
    return 0


def answer(name: str, sent: object) -> Json | None:
    """The reply of the hook of that name to what an agent sent."""
    fields = Fields(sent)
    agent = sender_of(fields)
    hook = OTHER_HOOK_NAMES.get(name, name)
    if agent.is_ignored(hook, fields):
        return None
    event = agent.parse(hook, fields)
    try:
        repository = find_project(event.folder or None)
    except UsageError:
        return None
    if name == "compress":
        from gitthreads.agents.hooks.reminder import notice_compaction

        notice_compaction(repository, event)
        return None
    seconds = agent.seconds_unique(hook, fields)
    if seconds and not is_first(repository, (hook, name == "warn", sent), seconds):
        return None
    if hook in agent.deaf_hooks:
        event = event._replace(must_wait=True)
    if os.path.isdir(repository.path(CLAIMS_FOLDER)):
        from gitthreads.waits.trust import Approvals  # would add a quarter to every hook's time

        Approvals(repository).approve_claims()
    if hook == "before-tool":
        return _failing_open(_before_tool, repository, agent, event)
    from gitthreads.agents.hooks.telling import at_stop, context

    if name == "stop":
        return _failing_open(at_stop, repository, agent, event)
    if not event.takes_context:
        return None
    try:
        text = context(name, repository, agent, event)
    except Exception as error:
        advice = "gitthreads could not look. Run `gitthreads doctor`."
        text = framed(one_line(str(error), 300), advice=advice)
    if event.must_wait:
        TurnFiles(repository, event).put_by(text)
    elif text:
        return agent.context_reply(event, counted(repository, event, text))
    return None


def _before_tool(repository: Repository, agent: Adapter, event: Event) -> Json | None:
    from gitthreads.agents.hooks.before_tool import refusal

    causes: list[str] = []
    reason = refusal(repository, event, causes.append)
    if not reason and event.shell and re.search(r"\bgh\b", event.shell.command):
        from gitthreads.agents.hooks import gate

        reason = gate.refusal(repository, event.shell.command)
    if reason:
        return agent.denial_reply(event, counted(repository, event, reason))
    return _unchecked(repository, agent, event, "; ".join(causes)) if causes else None


def _failing_open(
    check: _Check, repository: Repository, agent: Adapter, event: Event
) -> Json | None:
    """A check that fails or runs out of time stops nothing, and says so."""
    from gitthreads.system.alarm import exiting_after  # 1 ms that the other hooks can save

    late = partial(_unchecked, repository, agent, event, "it ran out of time")
    try:
        with exiting_after(_CHECKING_SECONDS, lambda: _send(late())):
            return check(repository, agent, event)
    except Exception as error:
        return _unchecked(repository, agent, event, str(error))


def _unchecked(repository: Repository, agent: Adapter, event: Event, cause: str) -> Json | None:
    advice = "gitthreads could not check this against the project's rules. Run `gitthreads lint`."
    text = framed(one_line(cause, 300), advice=advice)
    if not event.must_wait:
        return agent.notice_reply(event, text)
    TurnFiles(repository, event).put_by(text)
    return None


def _send(reply: Json | None) -> None:
    data = encoded(reply) if reply else b""
    while data:
        data = data[os.write(1, data) :]


def _read_input() -> object:
    """Returns once a whole object has arrived, since an agent may leave the pipe open."""
    if sys.stdin is None or sys.stdin.isatty():
        return None
    data = bytearray()
    while len(data) < _INPUT_BYTES and (chunk := os.read(sys.stdin.fileno(), 1 << 20)):
        data += chunk
        if chunk.rstrip(b" \t\r\n\0").endswith(b"}") and (sent := _decoded(data)) is not None:
            return sent
    return _decoded(data)


def _decoded(data: bytearray) -> object:
    try:
        return json.loads(data)
    except (ValueError, RecursionError):
        return None
