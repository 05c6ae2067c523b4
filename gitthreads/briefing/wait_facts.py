"""What a wait is for, whose it is and how old, on one line."""

from gitthreads import times
from gitthreads.model import Wait
from gitthreads.secrets import mask
from gitthreads.text import one_line


def wait_facts(wait: Wait, *, beside: str = "") -> str:
    """`what` is left out when it only repeats `beside`."""
    what = "" if wait.what == beside else one_line(mask(wait.what or ""), 120)
    seconds = times.now().timestamp() - times.instant(wait.opened_at)
    age = f"{times.format_span(seconds)} old" if times.find_date(wait.opened_at) else "age unknown"
    owner = f"owner {one_line(mask(wait.owner or 'unknown'), 60)}"
    return ", ".join(filter(None, [what, owner, age]))
