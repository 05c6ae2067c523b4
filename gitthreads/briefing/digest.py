"""Pieces that every briefing draws from a thread."""

from __future__ import annotations

from gitthreads.model import Entry, Summary, Thread, Wait
from gitthreads.text import one_line


def corrections(thread: Thread) -> dict[str, Entry]:
    """For each corrected entry's id, the last word on it."""
    direct = thread.linked_by("corrects")
    final: dict[str, Entry] = {}
    # Newest first, since a correction comes after what it corrects.
    for entry in reversed(thread.entries if direct else ()):
        if correction := direct.get(entry.id):
            final[entry.id] = final.get(correction.id, correction)
    return final


def key_entries(thread: Thread, type: str) -> list[tuple[Entry, Entry | None]]:
    """Each entry of the type with its correction, if any. A correction is not listed again."""
    corrected = corrections(thread)
    of_type = [entry for entry in thread.entries if entry.type == type]
    if not corrected:
        return [(entry, None) for entry in of_type]
    ids = {entry.id for entry in of_type}
    originals = (entry for entry in of_type if str(entry.attributes.get("corrects")) not in ids)
    return [(entry, corrected.get(entry.id)) for entry in originals]


def own_context(thread: Thread) -> str:
    """The context, unless it only repeats the title or the wait's reason."""
    repeats = (thread.title, thread.wait.why if thread.wait else None)
    return "" if thread.context in repeats else thread.context


def gist(markdown: str, limit: int) -> str:
    """Prose on one line, without the marks that only make sense over several."""
    parts = []
    for line in markdown[: limit * 8].split("\n"):
        text = line.strip().lstrip("#> ").replace("**", "")
        if text.strip("|-: `~"):
            parts.append(text)
    return one_line(" ".join(parts), limit)


def typed_section(thread: Thread, word: str) -> str:
    """The first hand-typed section with this word in its name."""
    return next((text for name, text in thread.sections if word in name.lower()), "")


def deadline_text(wait: Wait) -> str:
    deadline = wait.deadline
    return deadline.strftime("%Y-%m-%d %H:%M") if deadline else "?"


def wait_state(thread: Summary, verdict: str | None = None) -> str:
    """The deadline and what is known about it. Without a verdict, nothing was run."""
    wait = thread.wait
    assert wait is not None
    state = f"due {deadline_text(wait)}"
    if not thread.active:
        return f"was {state}"
    if wait.problem:
        return f"{state}, broken: {wait.problem}"
    if verdict:
        late = ", past deadline" if wait.overdue and verdict not in ("met", "orphaned") else ""
        return f"{state}{late}, {verdict}"
    return f"{state}, past deadline, not checked" if wait.overdue else state


def overdue_first(threads: list[Summary]) -> list[Summary]:
    return sorted(threads, key=lambda thread: not (thread.wait and thread.wait.overdue))
