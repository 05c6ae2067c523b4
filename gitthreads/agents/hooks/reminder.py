"""Asking a conversation that has done real work, and written nothing, to write."""

import time
from zlib import crc32

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation
from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.store.settings import Settings

REQUEST = (
    "Nothing from this conversation is in a thread yet. If a later session would need it, record "
    'your findings, dead ends and the next step: `gitthreads append ID "TEXT" --type finding` (or '
    '`dead-end`, `next`), after `gitthreads open "TITLE"` if no thread fits.'
)
# Real work is three edits, eight prompts, a mixture of them, or enough to be compacted.
_WEIGHTS = {"prompt": 1, "edit": 3, "compaction": 8}
_REAL_WORK = 8
_SETTLED, _AT_STOP = "reminder settled", "reminder at stop"

_SUMMARY_EXPECTED = "summary expected"


class WritingReminder:
    """The work is counted in the conversation's record, as `work:KIND:TIME`."""

    def __init__(self, repository: Repository, event: Event) -> None:
        self._repository, self._event = repository, event
        # A subagent's edits are its parent's work.
        self._conversation = Conversation(repository, event._replace(subagent=""))

    def after_prompt(self) -> str:
        self._count("prompt")
        return self.line()

    def after_tool(self) -> str:
        if not self._event.edits:
            return ""
        self._count("edit")
        return self.line()

    def after_changes(self, files: int, since: float) -> None:
        """At a turn's end: each changed file that no edit accounts for counts as one."""
        edits = sum(kind == "edit" and float(at) >= since for kind, at in self._work())
        for _ in range(min(files - edits, _REAL_WORK)):
            self._count("edit")
        if files > edits and self._is_due() and self._mode() == "stop":
            self._conversation.remember(_AT_STOP)

    def start_again(self, *, compacted: bool) -> None:
        """Forget all that the conversation was told. If it has not written, it is due to."""
        is_due = compacted and bool(self._work()) and not self._has_written()
        self._conversation.forget()
        if is_due:
            self._count("compaction")

    def line(self) -> str:
        if self._event.subagent or _AT_STOP in self._conversation or not self._is_due():
            return ""
        mode = self._mode()
        self._conversation.remember(_AT_STOP if mode == "stop" else _SETTLED)
        return REQUEST if mode == "line" and not self._has_written() else ""

    def at_stop(self) -> str:
        if not self._event.can_continue:
            return ""
        if _AT_STOP not in self._conversation or _SETTLED in self._conversation:
            return ""
        self._conversation.remember(_SETTLED)
        return "" if self._has_written() else REQUEST

    def _mode(self) -> str:
        try:
            return str(Settings(self._repository).get("reminder"))
        except UsageError:  # `doctor` names the bad value
            return "line"

    def _count(self, kind: str) -> None:
        if _SETTLED not in self._conversation:
            self._conversation.remember(f"work:{kind}:{time.time():.6f}")

    def _work(self) -> list[list[str]]:
        return [each.split(":") for each in self._conversation.starting_with("work:")]

    def _is_due(self) -> bool:
        work = sum(_WEIGHTS.get(kind, 0) for kind, *_ in self._work())
        return work >= _REAL_WORK and _SETTLED not in self._conversation

    def _has_written(self) -> bool:
        # Asked once in a conversation. Importing it would double every tool hook's time.
        from gitthreads.threads.conversation_writes import has_written_since

        start = min(float(moment) for *_, moment in self._work())
        return has_written_since(self._repository, start, self._event.session)


def notice_compaction(repository: Repository, event: Event) -> None:
    """For an agent with no new session start after one. It is announced, shows as a new
    summary, or both."""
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
