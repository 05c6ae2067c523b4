"""A whole thread as text. Users' text is indented, so it cannot be mistaken for the layout."""

from gitthreads.briefing.digest import wait_state
from gitthreads.formats.traits import traits_of
from gitthreads.model import Entry, Thread
from gitthreads.text import one_line, printable

_LINKS = ("corrects", "reopens", "answers", "acks")


def whole_thread(thread: Thread) -> str:
    numbers = {entry.id: entry.number for entry in thread.entries}
    corrected = thread.linked_by("corrects")
    entries = [_entry(entry, numbers, corrected.get(entry.id)) for entry in thread.entries]
    questions = (f"- {one.id}: {one.text}" for one in thread.questions if one.open)
    parts = [
        ("Wait", _wait(thread)),
        ("Context", "" if traits_of(thread).context_is_first_entry else thread.context),
        *((one_line(name) or "Introduction", text) for name, text in thread.sections),
        ("Next steps", thread.next_steps),
        ("Entries", "\n".join(entries)),
        ("Open questions", "\n".join(questions)),
        ("Resolution", thread.resolution or ""),
    ]
    blocks = (f"{name}:\n{_indented(text, 2)}" for name, text in parts if text)
    return printable("\n\n".join([_heading(thread), *blocks]))


def _heading(thread: Thread) -> str:
    written = thread.status_as_written
    facts = {
        "Status as written": written if written not in (thread.status, "closed") else None,
        "Tags": ", ".join(thread.tags),
        "References": ", ".join(thread.references),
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
        lines.append(f"Predicate: {_indented(wait.predicate, 2).lstrip()}")
    return "\n".join(lines)


def _entry(entry: Entry, numbers: dict[str, int], correction: Entry | None) -> str:
    facts = [entry.timestamp or "undated", entry.author, entry.id]
    for name, value in entry.attributes.items():
        if name == "uid":
            continue
        number = numbers.get(str(value)) if name in _LINKS else None
        facts.append(f"{name} entry {number}" if number else f"{name} {value}")
    if correction:
        facts.append(f"corrected by entry {correction.number}")
    head = one_line(f"{entry.number}. [{entry.type}] ({', '.join(facts)})")
    return f"{head}\n{_indented(entry.content, 3)}"


def _indented(text: str, width: int) -> str:
    return "\n".join(" " * width + line if line else "" for line in text.split("\n"))
