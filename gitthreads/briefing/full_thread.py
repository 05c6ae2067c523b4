"""A whole thread as text. Users' text is indented, so it cannot be mistaken for the layout."""

from gitthreads.briefing.digest import wait_state
from gitthreads.formats.traits import traits_of
from gitthreads.knowledge.citing import from_attributes
from gitthreads.knowledge.duplicates import duplicates_of
from gitthreads.knowledge.stated import targets_of
from gitthreads.knowledge.statement import (
    Disagreement,
    Statement,
    disagreements,
    joined,
    supersession,
)
from gitthreads.model import FORMER_TITLE, FORMER_UPDATE, Thread
from gitthreads.text import one_line, printable
from gitthreads.threads.log import LogEntry, select_entries

_LINKS = ("corrects", "reopens", "answers", "acks", "done", "settles", "retires")
_BOOKKEEPING = ("kind", "was", "edited", FORMER_TITLE, FORMER_UPDATE, "uid")


def whole_thread(
    thread: Thread, statements: list[Statement], only: list[LogEntry] | None = None
) -> str:
    """With `only`, the heading and those entries."""
    numbers = {entry.id: entry.number for entry in thread.entries}
    rows = select_entries(thread, statements) if only is None else only
    entries = "\n".join(_entry(row, numbers, only is None) for row in rows)
    questions = (f"- {one.id}: {one.text}" for one in thread.questions if one.open)
    settled = (
        one for one in statements if not one.entry and one.settled_by and one.state != "answered"
    )
    parts = [
        ("Wait", _wait(thread)),
        ("Written below, and no longer standing", "\n".join(map(_settled, settled))),
        ("Context", "" if traits_of(thread).context_is_first_entry else thread.context),
        *((one_line(name) or "Introduction", text) for name, text in thread.sections),
        ("Next steps", thread.next_steps),
        ("Entries", entries),
        ("Disagreements", "\n".join(map(_disagreement, disagreements(statements)))),
        ("Open questions", "\n".join(questions)),
        ("Resolution" + " (disputed)" * thread.disputed, thread.resolution or ""),
    ]
    if only is not None:
        count = f"{sum(bool(row.entry.number) for row in only)} of {thread.entry_count}"
        typed = sum(not row.entry.number for row in only)
        parts = [
            (f"Entries ({count}{f', and {typed} typed by hand' * bool(typed)})", entries or "None.")
        ]
    blocks = (f"{name}:\n{indented(text, 2)}" for name, text in parts if text)
    return printable("\n\n".join([_heading(thread, statements), *blocks]))


def fate(statement: Statement) -> list[str]:
    """What has become of it, for a list that also has what no longer stands."""
    is_open = statement.stands or "left_open" in statement.attributes
    return ["not done"] * (statement.kind == "next" and is_open) + statement.caveats


def _settled(typed: Statement) -> str:
    return f"- {one_line(typed.text, 200)} ({typed.id}, {typed.fate})"


def _disagreement(found: Disagreement) -> str:
    sides = " and ".join(str(side.entry) for side in found.sides)
    described = found.described(found.subject and found.subject.name)
    return f"Entries {sides} are {described}. Correct either to settle it."


def _heading(thread: Thread, statements: list[Statement]) -> str:
    superseded_by = next((one.superseded_by for one in statements), None)
    written = thread.status_as_written
    facts = {
        "Status as written": written if written not in (thread.status, "closed") else None,
        "Tags": ", ".join(thread.tags),
        "References": ", ".join(thread.references),
        "Duplicates": ", ".join(duplicates_of(statements)),
        "File": thread.path,
    }
    status = joined(thread.status, supersession(thread.id, superseded_by))
    return "\n".join(
        [
            f'{thread.id}: "{one_line(thread.title)}" [{status}]',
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


def _entry(row: LogEntry, numbers: dict[str, int], is_whole: bool) -> str:
    """Only the whole thread lists the withdrawn parts of a note, and so may give their words."""
    entry = row.entry
    facts = [entry.timestamp or "undated", entry.author if entry.number else "typed by hand"]
    facts.append(row.statement.id)
    for name, value in entry.attributes.items():
        if name in _BOOKKEEPING and (name != "kind" or value == entry.kind):
            continue
        if name.rstrip("0123456789") == "nesting":
            continue
        if cited := from_attributes({name: value}):
            facts.append(f"cites {cited[0]}")  # its fingerprint tells a reader nothing
            continue
        if name in _LINKS:
            value = _linked(targets_of(entry, row.statement, name), numbers)
        facts.append(f"{name} {value}")
    facts += fate(row.statement)
    head = one_line(
        f"{f'{entry.number}.' if entry.number else '-'} [{row.kind}] ({', '.join(facts)})"
    )
    return f"{head}\n{indented(entry.content if is_whole else row.statement.text, 3)}"


def _linked(targets: list[str], numbers: dict[str, int]) -> str:
    if number := " and ".join(str(numbers[one]) for one in targets if one in numbers):
        return " and ".join([f"entry {number}", *(one for one in targets if one not in numbers)])
    return " ".join(targets) or "an item that is gone"


def indented(text: str, width: int) -> str:
    return "\n".join(" " * width + line if line else "" for line in text.split("\n"))
