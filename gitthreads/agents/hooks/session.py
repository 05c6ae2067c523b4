"""Session start: the rules that bind, and the active threads."""

from collections.abc import Callable

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation, subject_of
from gitthreads.agents.hooks.framing import framed
from gitthreads.audit.queue_line import queue_line
from gitthreads.briefing.surface import Surface
from gitthreads.git.repository import Repository
from gitthreads.store.scan import thread_paths
from gitthreads.store.settings import team_mistakes
from gitthreads.text import one_line
from gitthreads.threads.store import ThreadStore

_TO_SUBAGENT = (
    'Before investigating, try `gitthreads recall "QUESTION"`. '
    "Put your findings and dead ends in your report, so that they can be recorded."
)


def subagent_context(repository: Repository, event: Event, fits: Callable[[str], bool]) -> str:
    """A subagent gets nothing from session start or the prompt hook."""
    advice = _TO_SUBAGENT if thread_paths(repository) else ""
    return session_context(repository, event, fits, "", advice)


def session_context(
    repository: Repository, event: Event, fits: Callable[[str], bool], also_quoted: str, advice: str
) -> str:
    surface = Surface(ThreadStore(repository))
    notes = [f"Bad setting: {one_line(str(each), 150)}" for each in team_mistakes(repository)[:2]]
    quoted = "\n".join(filter(None, [surface.unlabelled, *notes, also_quoted]))
    if advice != _TO_SUBAGENT:
        advice = "\n".join(filter(None, [queue_line(repository), advice]))
    rules, given = surface.rules.within(
        lambda text: fits(framed(quoted, rules=text, advice=advice))
    )
    conversation = Conversation(repository, event)
    conversation.remember(*(subject_of(rule, "rule") for rule in given))
    if given:
        conversation.receipt("session", given)
    return framed(quoted, rules=rules, advice=advice)
