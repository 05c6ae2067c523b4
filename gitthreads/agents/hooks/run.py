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
from gitthreads.agents.hooks.conversation import Conversation
from gitthreads.agents.hooks.framing import framed
from gitthreads.agents.hooks.once import is_first
from gitthreads.agents.hooks.reminder import WritingReminder
from gitthreads.agents.hooks.turn_files import START, TurnFiles
from gitthreads.config import environment
from gitthreads.errors import GitthreadsError, UsageError
from gitthreads.git.repository import Repository
from gitthreads.store.paths import CLAIMS_FOLDER
from gitthreads.store.project import find_project
from gitthreads.text import one_line

HOOKS = ("session-start", "subagent", "compress", "prompt", "before-tool", "file", "stop")
_Check = Callable[[Repository, Adapter, Event], Json | None]

REPLY_BYTES = 8900
_INPUT_BYTES = 64 << 20
_BRIEFED = "briefed"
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


def reply_size(text: str) -> int:
    """The bytes that the text takes in a reply, plus an allowance for the JSON around it."""
    return len(_encoded(text)) + 150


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
        from gitthreads.agents.hooks.compress import notice_compaction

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
    if name in ("before-tool", "gate-pr", "stop"):
        return _failing_open(_at_stop if name == "stop" else _before_tool, repository, agent, event)
    if not event.takes_context:
        return None
    try:
        text = _context(name, repository, agent, event)
    except Exception as error:
        advice = "gitthreads could not look. Run `gitthreads doctor`."
        text = framed(one_line(str(error), 300), advice=advice)
    if event.must_wait:
        TurnFiles(repository, event).put_by(text)
    elif text:
        return agent.context_reply(event, _counted(repository, event, text))
    return None


def _before_tool(repository: Repository, agent: Adapter, event: Event) -> Json | None:
    from gitthreads.agents.hooks.before_tool import refusal

    causes: list[str] = []
    reason = refusal(repository, event, causes.append)
    if not reason and event.shell and re.search(r"\bgh\b", event.shell.command):
        from gitthreads.agents.hooks import gate

        reason = gate.refusal(repository, event.shell.command)
    if reason:
        return agent.denial_reply(event, _counted(repository, event, reason))
    return _unchecked(repository, agent, event, "; ".join(causes)) if causes else None


def _at_stop(repository: Repository, agent: Adapter, event: Event) -> Json | None:
    from gitthreads.agents.hooks.turn import end_turn

    request = ""
    try:
        broken = end_turn(repository, event)
        request = _lines(broken, _reminder(WritingReminder(repository, event).at_stop))
    finally:
        if not request:
            _mark_turn(repository, agent, event, working=False)
    text = request and _counted(repository, event, framed("", rules=request))
    return agent.continue_reply(event, text) if text else None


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


def _counted(repository: Repository, event: Event, text: str) -> str:
    """The text, cut to fit a reply. Its length goes in the receipts."""
    while reply_size(text) > REPLY_BYTES:
        text = text[: len(text) * 9 // 10] + "…"
    Conversation(repository, event).receipt("characters", characters=len(text))
    return text


def _context(name: str, repository: Repository, agent: Adapter, event: Event) -> str:
    if name == "file":
        from gitthreads.agents.hooks.file import file_context

        missed = TurnFiles(repository, event).take_put_by() if agent.deaf_hooks else ""
        if not event.subagent and agent.may_miss_briefing and _briefs_now(repository, event):
            missed = _lines(_with_briefing(repository, event, "", ""), missed)
        rules, notes = file_context(repository, event)
        request = _reminder(WritingReminder(repository, event).after_tool)
        return _lines(missed, framed(notes, rules=rules, advice=request))
    if name == "subagent":
        from gitthreads.agents.hooks.session import subagent_context

        return subagent_context(repository, event, _fits)
    if name == "session-start":
        return _at_session_start(repository, agent, event)
    quoted, advice = _before_prompt(name, repository, agent, event)
    if (agent.briefs_with_prompt or agent.may_miss_briefing) and _briefs_now(repository, event):
        if not TurnFiles(repository, event).changed_at(START):  # it had no session start
            advice = _lines(advice, _start_turns(repository, event))
        return _with_briefing(repository, event, quoted, advice)
    return framed(quoted, advice=advice)


def _briefs_now(repository: Repository, event: Event) -> bool:
    """True once, for a conversation that has not been briefed."""
    conversation = Conversation(repository, event)
    is_due = _BRIEFED not in conversation
    conversation.remember(_BRIEFED)
    return is_due


def _at_session_start(repository: Repository, agent: Adapter, event: Event) -> str:
    reminder, request = WritingReminder(repository, event), ""
    if event.restart:
        reminder.start_again(compacted=event.restart == "compact")
        request = _reminder(reminder.line)
    if event.restart != "compact":  # which may come in the middle of a turn
        request = _lines(request, _start_turns(repository, event))
    request = _lines(request, _mark_turn(repository, agent, event, working=None))
    if agent.briefs_with_prompt:
        Conversation(repository, event).drop(_BRIEFED)
        return ""
    if agent.may_miss_briefing:
        Conversation(repository, event).remember(_BRIEFED)
    return _with_briefing(repository, event, "", request)


def _start_turns(repository: Repository, event: Event) -> str:
    from gitthreads.agents.hooks.turn import start_turns

    try:
        start_turns(repository, event)
    except GitthreadsError:
        return "gitthreads cannot check this turn's changes at its end. Run `gitthreads lint`."
    return ""


def _with_briefing(repository: Repository, event: Event, quoted: str, advice: str) -> str:
    from gitthreads.agents.hooks.session import session_context

    return session_context(repository, event, _fits, quoted, advice)


def _fits(text: str) -> bool:
    return reply_size(text) <= REPLY_BYTES


def _before_prompt(
    name: str, repository: Repository, agent: Adapter, event: Event
) -> tuple[str, str]:
    """What is quoted, and gitthreads' own advice."""
    unsaid = TurnFiles(repository, event).at_prompt()
    unmarked = _lines(unsaid, _mark_turn(repository, agent, event, working=True))
    if name == "prompt":
        from gitthreads.agents.hooks.prompt import prompt_context

        text = prompt_context(repository, event)
        return text, _lines(unmarked, _reminder(WritingReminder(repository, event).after_prompt))
    from gitthreads.agents.hooks.warn import warn_context

    return warn_context(repository, event), unmarked


def _reminder(ask: Callable[[], str]) -> str:
    try:
        return ask()
    except Exception:  # the hook's other work matters more
        return ""


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _mark_turn(
    repository: Repository, agent: Adapter, event: Event, *, working: bool | None
) -> str:
    signs = environment.AUTHOR.read(), os.path.isdir(f"{repository.shared_state_dir}/seats")
    # A daemon may have another session's GITTHREADS_AUTHOR, or lack this one's.
    if not (any(signs) if agent.daemon else all(signs)) or event.subagent:
        return ""
    from gitthreads.watch.seats.turns import record_hook  # would add a tenth to every hook's time

    try:
        return record_hook(repository, event.session, working=working)
    except Exception as error:
        return f"gitthreads could not record this turn: {one_line(str(error), 200)}"


def _send(reply: Json | None) -> None:
    data = _encoded(reply) if reply else b""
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


def _encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"
