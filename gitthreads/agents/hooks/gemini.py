"""Gemini CLI gets the session's text with a prompt, and does not say when it has compressed.

It puts text from SessionStart in front of a `-p` prompt, which is then no longer a /command, and
after /clear it drops that text.
"""

from __future__ import annotations

from zlib import crc32

from gitthreads.agents.hooks.conversation import Conversation
from gitthreads.agents.hooks.reminder import WritingReminder
from gitthreads.config.environment import GEMINI_SESSION_ID
from gitthreads.git.repository import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

_SUMMARY_TAG = "<state_snapshot>"
_SUMMARY_EXPECTED = "summary expected"


def is_gemini(event: Mapping[str, object]) -> bool:
    return GEMINI_SESSION_ID.read() == event.get("session_id")


def notice_compression(repository: Repository, event: Mapping[str, object]) -> None:
    """PreCompress fires before every request, so it counts only when the user asked for it.

    Otherwise a compression shows as a new summary at the start of the next request.
    """
    if event.get("trigger") == "manual":
        WritingReminder(repository, event).start_again(compacted=True)
        Conversation(repository, event).remember(_SUMMARY_EXPECTED)
        return
    request = event.get("llm_request")
    messages = request.get("messages") if isinstance(request, dict) else None
    texts = map(ascii, messages[:3] if isinstance(messages, list) else [])
    if summary := next((text for text in texts if _SUMMARY_TAG in text), None):
        conversation = Conversation(repository, event)
        subject = f"summary:{crc32(summary.encode())}"
        if subject in conversation:
            return
        if _SUMMARY_EXPECTED not in conversation or conversation.starting_with("summary:"):
            WritingReminder(repository, event).start_again(compacted=True)
        Conversation(repository, event).remember(subject)
