"""What an agent is told at a session's start, a prompt, a file and a turn's end."""

import os
from collections.abc import Callable

from gitthreads.agents.adapters.base import Adapter, Json
from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation
from gitthreads.agents.hooks.framing import counted, fits, framed
from gitthreads.agents.hooks.reminder import WritingReminder
from gitthreads.agents.hooks.turn_files import START, TurnFiles
from gitthreads.config import environment
from gitthreads.errors import GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.text import one_line

_BRIEFED = "briefed"


def at_stop(repository: Repository, agent: Adapter, event: Event) -> Json | None:
    from gitthreads.agents.hooks.turn import end_turn

    request = ""
    try:
        broken = end_turn(repository, event)
        request = _lines(broken, _reminder(WritingReminder(repository, event).at_stop))
    finally:
        if not request:
            _mark_turn(repository, agent, event, working=False)
    text = request and counted(repository, event, framed("", rules=request))
    return agent.continue_reply(event, text) if text else None


def context(name: str, repository: Repository, agent: Adapter, event: Event) -> str:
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

        return subagent_context(repository, event, fits)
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

    return session_context(repository, event, fits, quoted, advice)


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
