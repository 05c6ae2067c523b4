"""A whole thread as text. Users' text is indented, so it cannot be mistaken for the layout."""

from gitthreads.briefing.digest import wait_state
from gitthreads.citations.reference import from_attributes
from gitthreads.formats.traits import traits_of
from gitthreads.knowledge.standing import Disagreement, Standing
from gitthreads.model import FORMER_TITLE, Thread
from gitthreads.secrets import mask
from gitthreads.text import one_line, printable
from gitthreads.threads.duplicates import duplicates_of
from gitthreads.threads.log import LogEntry, select_entries

_LINKS = ("corrects", "reopens", "answers", "acks", "done", "settles")
_BOOKKEEPING = ("kind", "was", "edited", FORMER_TITLE, "uid")


def whole_thread(thread: Thread, only: list[LogEntry] | None = None) -> str:
    """With `only`, the heading and those entries."""
    numbers = {entry.id: entry.number for entry in thread.entries}
    entries = [_entry(row, numbers) for row in (select_entries(thread) if only is None else only)]
    questions = (f"- {one.id}: {one.text}" for one in thread.questions if one.open)
    parts = [
        ("Wait", _wait(thread)),
        ("Context", "" if traits_of(thread).context_is_first_entry else thread.context),
        *((one_line(name) or "Introduction", text) for name, text in thread.sections),
        ("Next steps", thread.next_steps),
        ("Entries", "\n".join(entries)),
        ("Disagreements", "\n".join(map(_disagreement, Standing(thread).disagreements))),
        ("Open questions", "\n".join(questions)),
        ("Resolution", thread.resolution or ""),
    ]
    if only is not None:
        parts = [(f"Entries ({len(only)} of {thread.entry_count})", "\n".join(entries) or "None.")]
    blocks = (f"{name}:\n{indented(text, 2)}" for name, text in parts if text)
    return printable(mask("\n\n".join([_heading(thread), *blocks])))


def fate(row: LogEntry) -> list[str]:
    """What later entries have made of this one."""
    corrections = " and ".join(map(str, row.corrected_by))
    facts = {
        f"corrected by entry {corrections}": corrections,
        f"done in entry {row.done_by}": row.done_by,
        "not done": row.kind == "next" and not row.done_by and not corrections,
        "disputed": row.disputed,
    }
    return [fact for fact, holds in facts.items() if holds]


def _disagreement(found: Disagreement) -> str:
    sides = " and ".join(str(side.number) for side in found.sides)
    subject = f"entry {found.subject.number}" if found.subject else "one question"
    relation = "answers to" if found.kind == "answers" else "corrections of"
    return f"Entries {sides} are different {relation} {subject}. Correct either to settle it."


def _heading(thread: Thread) -> str:
    written = thread.status_as_written
    facts = {
        "Status as written": written if written not in (thread.status, "closed") else None,
        "Tags": ", ".join(thread.tags),
        "References": ", ".join(thread.references),
        "Duplicates": ", ".join(duplicates_of(thread)),
        "File": thread.path,
    }
    return "\n".join(
        [
            f'{thread.id}: "{one_line(thread.title)}" [{thread.status}]',
            f"  Opened: {thread.created or 'unknown'}"
            f" | Last activity: {thread.last_active_on or 'unknown'}",
            *(f"  {name}: {one_line(value)}" for name, value in facts.items() if value),
        ]
    )


def _wait(thread: Thread) -> str:
    wait = thread.wait
    if wait is None:
        return ""
    declared = {"What": wait.what, "Why": wait.why, "Owner": wait.owner}
    lines = [f"{name}: {one_line(text)}" for name, text in declared.items() if text]
    lines.append(f"Deadline: {wait_state(thread)}")
    if wait.predicate:
        lines.append(f"Predicate: {indented(wait.predicate, 2).lstrip()}")
    return "\n".join(lines)


def _entry(row: LogEntry, numbers: dict[str, int]) -> str:
    entry = row.entry
    facts = [entry.timestamp or "undated", entry.author, entry.id]
    for name, value in entry.attributes.items():
        if name in _BOOKKEEPING and (name != "kind" or value == entry.kind):
            continue
        if cited := from_attributes({name: value}):
            facts.append(f"cites {cited[0]}")  # its fingerprint tells a reader nothing
            continue
        targets = entry.targets(name) if name in _LINKS else []
        number = " and ".join(str(numbers[one]) for one in targets if one in numbers)
        facts.append(f"{name} entry {number}" if number else f"{name} {value}")
    facts += fate(row)
    head = one_line(f"{entry.number}. [{entry.kind}] ({', '.join(facts)})")
    return f"{head}\n{indented(entry.content, 3)}"


def indented(text: str, width: int) -> str:
    return "\n".join(" " * width + line if line else "" for line in text.split("\n"))
