"""Holding an edit once when it puts back what a revert took out. The retry passes."""

from gitthreads.agents.hooks.conversation import Conversation, subject_of
from gitthreads.agents.hooks.framing import framed
from gitthreads.index.index import Index
from gitthreads.rules.change import FileChange
from gitthreads.rules.redoing import redone
from gitthreads.rules.rulebook import is_enforced
from gitthreads.text import one_line

_SHOWN = 3
_HELD = (
    "gitthreads held this edit once, because it puts back code that was reverted. If the reason "
    "below no longer holds, make the edit again and it will pass."
)


def hold_redoing(index: Index, conversation: Conversation, changes: list[FileChange]) -> str:
    untold = {subject_of(one.revert, "redone"): one for one in redone(index, changes)}
    untold = {subject: one for subject, one in untold.items() if subject not in conversation}
    # What cannot be remembered would hold the retry too.
    if not (untold and is_enforced(index.repository) and conversation.remember(*untold)):
        return ""
    conversation.receipt("held", (one.revert for one in untold.values()))
    lines = [
        f"- {one_line(path, 200)} ({revert.origin}, {revert.date}): {one_line(revert.text, 600)}"
        for revert, path, _ in list(untold.values())[:_SHOWN]
    ]
    return framed("\n".join(lines), advice=_HELD)
