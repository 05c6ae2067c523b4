"""One thread in the handoff: a block, or a single line."""

from gitthreads.briefing.digest import gist, own_context, real_entries, typed_section, wait_state
from gitthreads.formats.traits import traits_of
from gitthreads.model import Summary, Thread, corrections, key_entries
from gitthreads.text import one_line

_ITEMS = 5


def thread_block(thread: Thread, verdict: str | None, detail: bool) -> str:
    lines = [
        f"### {one_line(thread.id)}: {one_line(thread.title, 120)}",
        f"{thread.status}, last active {thread.last_active_on or 'unknown'}",
    ]
    if len((thread.status_as_written or "").split()) > 1:
        lines.append(f"- Status as written: {gist(thread.status_as_written or '', 160)}")
    if thread.wait:
        why = f": {one_line(thread.wait.why, 160)}" if thread.wait.why else ""
        known_owner = thread.wait.owner not in (None, "unknown")
        owner = f", owner {one_line(thread.wait.owner or '', 40)}" if known_owner else ""
        lines.append(f"- Waiting ({wait_state(thread, verdict)}{owner}){why}")
    if context := own_context(thread):
        lines.append(f"- Context: {gist(context, 280)}")
    lines += _decisions(thread)
    lines += _capped([f"- Open question: {gist(q, 180)}" for q in thread.open_questions])
    if thread.next_steps:
        lines.append(f"- Next steps, as noted: {gist(thread.next_steps, 280)}")
    lines += _last_entries(thread, 3 if detail else 1)
    if names := [name for name, _ in thread.sections if name]:
        lines.append(f"- Other sections: {one_line('; '.join(names), 200)}")
    return "\n".join(lines)


def thread_line(thread: Summary, verdict: str | None) -> str:
    """For a thread whose block does not fit."""
    waiting = f"; {wait_state(thread, verdict)}" if thread.wait else ""
    return f"- {one_line(thread.id)}: {one_line(thread.title, 60)} ({thread.status}{waiting})"


def _decisions(thread: Thread) -> list[str]:
    standing = [correction or entry for entry, correction in key_entries(thread, "decision")]
    if not standing and (typed := typed_section(thread, "decision")):
        return [f"- Decisions: {gist(typed, 280)}"]
    lines = [f"- Decision: {one_line(entry.content, 200)}" for entry in standing]
    earlier = [f"- ({len(lines) - _ITEMS} earlier decisions)"] if lines[_ITEMS:] else []
    return earlier + lines[-_ITEMS:]


def _last_entries(thread: Thread, count: int) -> list[str]:
    corrected = corrections(thread)
    # A KT thread's first entry is its context, which is given above.
    entries = real_entries(thread)[1 if traits_of(thread).context_is_first_entry else 0 :][-count:]
    return [
        f"- {'Last entry' if entry is entries[-1] else 'Entry'} ({entry.date or 'undated'}"
        f"{', later corrected' if entry.id in corrected else ''}): "
        f"[{one_line(entry.type, 20)}] {one_line(entry.content, 300)}"
        for entry in entries
    ]


def _capped(lines: list[str]) -> list[str]:
    return [*lines[:_ITEMS], f"- ({len(lines) - _ITEMS} more)"] if lines[_ITEMS:] else lines
