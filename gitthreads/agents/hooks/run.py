"""`gitthreads hook NAME`: JSON in, JSON or nothing out, and always exit 0.

A failure is reported to the agent as text. Nothing goes to standard error, because an agent may
read that as the reply. Imports are inside functions so that each hook loads only what it uses.
"""

from __future__ import annotations

import json
import os

from gitthreads.agents.hooks.conversation import Conversation
from gitthreads.agents.hooks.event import read_event
from gitthreads.agents.hooks.reminder import WritingReminder
from gitthreads.config import environment
from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.store.paths import CLAIMS_FOLDER
from gitthreads.text import one_line, printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

REPLY_BYTES = 8900
_BRIEFED = "briefed"
_EVENTS = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "warn": "UserPromptSubmit",
    "file": "PostToolUse",
    "subagent": "SubagentStart",
    "compress": "PreCompress",
    "gate-pr": "PreToolUse",
    "stop": "Stop",
}


def run_hook(words: list[str]) -> int:
    try:
        name = words[0] if words else ""
        if name in _EVENTS and (reply := _reply(name, read_event())):
            data = _encoded(reply)
            while data:
                data = data[os.write(1, data) :]
    except BaseException:  # whatever went wrong, it must not block a prompt
        pass
    return 0


def reply_size(text: str) -> int:
    """The bytes that the text takes in a reply, plus an allowance for the JSON around it."""
    return len(_encoded(text)) + 150


def _reply(name: str, event: dict[str, object]) -> dict[str, object] | None:
    event_name = _text(event, "hook_event_name")[:40] or _EVENTS[name]
    try:
        repository = Repository.discover(_text(event, "cwd") or None)
    except UsageError:
        return None
    if name == "compress":
        from gitthreads.agents.hooks.gemini import notice_compression

        notice_compression(repository, event)
        return None
    if os.path.isdir(repository.path(CLAIMS_FOLDER)):
        from gitthreads.waits.trust import Approvals

        Approvals(repository).approve_claims()
    if name == "gate-pr":
        from gitthreads.agents.hooks.gate import refusal

        return _denial(event_name, refusal(repository, event.get("tool_input")))
    if name == "stop":
        if request := _reminder(WritingReminder(repository, event).at_stop):
            return {"decision": "block", "reason": request}  # the turn goes on
        _mark_turn(repository, event, working=False)
        return None
    try:
        text = printable(_context(name, repository, event))
    except Exception as error:
        text = f"gitthreads could not look: {one_line(str(error), 300)}. Run `gitthreads doctor`."
    while reply_size(text) > REPLY_BYTES:
        text = text[: len(text) * 9 // 10] + "…"
    output = {"hookEventName": event_name, "additionalContext": text}
    return {"hookSpecificOutput": output} if text else None


def _context(name: str, repository: Repository, event: dict[str, object]) -> str:
    if name == "file":
        from gitthreads.agents.hooks.file import file_context

        notes = file_context(repository, event)
        return _lines(notes, _reminder(WritingReminder(repository, event).after_tool))
    if name == "subagent":
        from gitthreads.agents.hooks.session import subagent_context

        return subagent_context(repository, lambda text: reply_size(text) <= REPLY_BYTES)
    if name == "session-start":
        return _at_session_start(repository, event)
    text = _before_prompt(name, repository, event)
    is_gemini = event.get("hook_event_name") == "BeforeAgent"
    if is_gemini and _BRIEFED not in Conversation(repository, event):
        Conversation(repository, event).remember(_BRIEFED)
        return _with_briefing(repository, text)
    return text


def _at_session_start(repository: Repository, event: dict[str, object]) -> str:
    from gitthreads.agents.hooks.gemini import is_gemini

    reminder, source, request = WritingReminder(repository, event), event.get("source"), ""
    if source in ("compact", "clear"):
        reminder.start_again(compacted=source == "compact")
        request = _reminder(reminder.line)
    request = _lines(request, _mark_turn(repository, event, working=None))
    if is_gemini(event):
        Conversation(repository, event).drop(_BRIEFED)
        return ""
    return _with_briefing(repository, request)


def _with_briefing(repository: Repository, text: str) -> str:
    from gitthreads.agents.hooks.session import session_context

    def fits(briefing: str) -> bool:
        return reply_size(_lines(briefing, text)) <= REPLY_BYTES

    return _lines(session_context(repository, fits), text)


def _before_prompt(name: str, repository: Repository, event: dict[str, object]) -> str:
    session, unmarked = _text(event, "session_id"), _mark_turn(repository, event, working=True)
    if name == "prompt":
        from gitthreads.agents.hooks.prompt import prompt_context

        text = prompt_context(repository, event, session)
        return _lines(text, unmarked, _reminder(WritingReminder(repository, event).after_prompt))
    from gitthreads.agents.hooks.warn import warning

    return _lines(warning(repository, session), unmarked)


def _reminder(ask: Callable[[], str]) -> str:
    try:
        return ask()
    except Exception:  # the hook's other work matters more
        return ""


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))


def _denial(event_name: str, reason: str | None) -> dict[str, object] | None:
    if reason is None:
        return None
    if event_name == "BeforeTool":  # Gemini CLI
        return {"decision": "deny", "reason": reason}
    verdict = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event_name, **verdict}}


def _mark_turn(repository: Repository, event: dict[str, object], *, working: bool | None) -> str:
    signs = environment.AUTHOR.read(), os.path.isdir(f"{repository.shared_state_dir}/seats")
    # Only Codex sends `turn_id`, and its daemon may have another session's GITTHREADS_AUTHOR.
    if not (any(signs) if "turn_id" in event else all(signs)) or event.get("agent_id"):
        return ""
    from gitthreads.watch.seats.turns import record_hook

    try:
        return record_hook(repository, _text(event, "session_id"), working=working)
    except Exception as error:
        return f"gitthreads could not record this turn: {one_line(str(error), 200)}"


def _text(event: dict[str, object], key: str) -> str:
    value = event.get(key)
    return value if isinstance(value, str) else ""


def _encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"
