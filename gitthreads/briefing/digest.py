"""Excerpts of a thread that the briefings share."""

from gitthreads.model import Entry, Summary, Thread, Wait
from gitthreads.text import one_line

RESUMED = "resumed"


def real_entries(thread: Thread) -> list[Entry]:
    """The entries other than the daily "resumed" ones, which would crowd out the rest."""
    return [entry for entry in thread.entries if entry.content != RESUMED]


def own_context(thread: Thread) -> str:
    """What the thread is about, unless that only repeats the title or the wait's reason."""
    repeats = (thread.title, thread.wait.why if thread.wait else None)
    if thread.context:
        return "" if thread.context in repeats else thread.context
    # In a hand-written file with no Context section, use the first prose.
    prose = (text for name, text in thread.sections if name.lower() != "status")
    return next((text for text in prose if not _is_metadata(text)), "")


def gist(markdown: str, limit: int) -> str:
    """Markdown as one line, without heading, quote, bold or table-rule marks."""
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


def _is_metadata(text: str) -> bool:
    lines = [line for line in text.split("\n", 20)[:20] if line.strip(" -")]
    return all(line.startswith("|") or ":" in line[:30] for line in lines)
