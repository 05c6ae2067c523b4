"""Noticing a compaction, for an agent that does not start its session again after one."""

from zlib import crc32

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation
from gitthreads.agents.hooks.reminder import WritingReminder
from gitthreads.git.repository import Repository

_SUMMARY_EXPECTED = "summary expected"


def notice_compaction(repository: Repository, event: Event) -> None:
    """It is announced, or shows as a new summary. One that does both counts once."""
    if event.restart:
        WritingReminder(repository, event).start_again(compacted=True)
        Conversation(repository, event).remember(_SUMMARY_EXPECTED)
    elif event.summary:
        conversation = Conversation(repository, event)
        subject = f"summary:{crc32(event.summary.encode())}"
        if subject in conversation:
            return
        if _SUMMARY_EXPECTED not in conversation or conversation.starting_with("summary:"):
            WritingReminder(repository, event).start_again(compacted=True)
        Conversation(repository, event).remember(subject)
