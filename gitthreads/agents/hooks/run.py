"""`gitthreads hook NAME`: JSON in, JSON or nothing out, and always exit 0.

A failure is reported to the agent as text. Nothing goes to standard error, because an agent may
read that as the reply. Imports are inside functions so that each hook loads only what it uses.
"""

from __future__ import annotations

import json
import os

from gitthreads.agents.hooks.event import read_event
from gitthreads.config import environment
from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.text import one_line, printable

REPLY_BYTES = 8900
_EVENTS = {
    "session-start": "SessionStart",
    "prompt": "UserPromptSubmit",
    "warn": "UserPromptSubmit",
    "file": "PostToolUse",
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
    if name == "gate-pr":
        from gitthreads.agents.hooks.gate import refusal

        return _denial(event_name, refusal(repository, event.get("tool_input")))
    if name == "stop":
        _mark_turn(repository, begins=False)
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

        return file_context(repository, event)
    if name == "session-start":
        from gitthreads.agents.hooks.conversation import Conversation
        from gitthreads.agents.hooks.session import session_context

        if event.get("source") in ("compact", "clear"):
            Conversation(repository, event).forget()
        return session_context(repository, lambda text: reply_size(text) <= REPLY_BYTES)
    session, unmarked = _text(event, "session_id"), ""
    try:
        _mark_turn(repository, begins=True)
    except Exception as error:
        unmarked = f"gitthreads could not record this turn: {one_line(str(error), 200)}"
    if name == "prompt":
        from gitthreads.agents.hooks.prompt import prompt_context

        return f"{prompt_context(repository, event, session)}\n{unmarked}".strip()
    from gitthreads.agents.hooks.warn import warning

    return f"{warning(repository, session)}\n{unmarked}".strip()


def _denial(event_name: str, reason: str | None) -> dict[str, object] | None:
    if reason is None:
        return None
    if event_name == "BeforeTool":  # Gemini CLI
        return {"decision": "deny", "reason": reason}
    verdict = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": {"hookEventName": event_name, **verdict}}


def _mark_turn(repository: Repository, *, begins: bool) -> None:
    seats = os.path.join(repository.shared_state_dir, "seats")
    if environment.AUTHOR.read() and os.path.isdir(seats):
        from gitthreads.watch.turns import begin_turn, end_turn

        (begin_turn if begins else end_turn)(repository)


def _text(event: dict[str, object], key: str) -> str:
    value = event.get(key)
    return value if isinstance(value, str) else ""


def _encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"
