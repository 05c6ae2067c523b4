"""A thread's size and its wait, in the words that listings and briefings share."""

from gitthreads import times
from gitthreads.model import WAIT_FIELDS, Summary, Wait
from gitthreads.text import one_line, plural

# A new thread's template is shorter.
_DOCUMENT_LINES = 16


def size_of(thread: Summary) -> str:
    """`3 entries`, or `120 lines` for a document that was typed by hand."""
    if thread.typed_lines > _DOCUMENT_LINES + (len(WAIT_FIELDS) + 2 if thread.wait else 0):
        return plural(thread.typed_lines, "line")
    return plural(thread.entry_count, "entry", "entries")


def title_adds_to_id(thread: Summary) -> bool:
    title, name = (
        "".join(filter(str.isalnum, one.casefold())) for one in (thread.title, thread.id)
    )
    return title not in name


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


def wait_facts(wait: Wait, *, beside: str = "") -> str:
    """What it is for, whose it is and how old. `what` is left out when it only repeats `beside`."""
    what = "" if wait.what == beside else one_line(wait.what or "", 120)
    seconds = times.now().timestamp() - times.instant(wait.opened_at)
    age = f"{times.format_span(seconds)} old" if times.find_date(wait.opened_at) else "age unknown"
    owner = f"owner {one_line(wait.owner or 'unknown', 60)}"
    return ", ".join(filter(None, [what, owner, age]))


def age_of(thread: Summary) -> str:
    day = thread.last_active_on
    return f"{times.days_since(day)}d" if day else "undated"
