"""Holding an edit once, to show the unchecked rules about its lines. The retry passes."""

from gitthreads.agents.hooks.conversation import Conversation, subject_of
from gitthreads.agents.hooks.file import notes_about
from gitthreads.agents.hooks.framing import framed
from gitthreads.citations.citation import Citation
from gitthreads.citations.lookup import among
from gitthreads.index.index import Index
from gitthreads.rules.change import FileChange
from gitthreads.rules.rule import Rule
from gitthreads.rules.rulebook import is_enforced

_SHOWN = 8
_HELD = "gitthreads held this edit once, to show you this project's rules about that code:"
_NEXT = "If the edit keeps them, make it again and it will pass. If not, ask the user first."


def hold(
    index: Index,
    conversation: Conversation,
    rules: list[Rule],
    written: list[str],
    changes: list[FileChange],
) -> str:
    """`changes` lacks the files that a shell command writes."""
    untold = {subject_of(rule.statement) for rule in rules}
    in_scope = among(rules, {path: [path] for path in written})
    notes = [
        note
        for note in (*notes_about(index, written, lambda one: subject_of(one) in untold), *in_scope)
        if _is_touched(note, [change for change in changes if change.path == note.path])
    ]
    if not notes or not is_enforced(index.repository):
        return ""
    from gitthreads.agents.hooks.file_notes import note_line  # a sixth of the hook's time

    # What cannot be remembered would hold the retry too.
    if not conversation.remember(*(subject_of(note.statement) for note in notes)):
        return ""
    conversation.receipt("held", (note.statement for note in notes))
    lines = list({note.content: note_line(note, 600) for note in reversed(notes)}.values())
    more = [f"And {len(lines) - _SHOWN} more: `gitthreads why PATH`."] if lines[_SHOWN:] else []
    return framed("", rules="\n".join([_HELD, *lines[:_SHOWN], *more]), advice=_NEXT)


def _is_touched(note: Citation, changes: list[FileChange]) -> bool:
    """Lines that are not known may be any."""
    if not note.lines or not changes:
        return True
    first, last = note.lines
    return any(
        any(first <= line.number <= last or not line.number for line in change.removed)
        or any(first < line.number <= last or not line.number for line in change.added[:1])
        for change in changes
    )
