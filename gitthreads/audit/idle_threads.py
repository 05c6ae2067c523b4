"""Active threads that nobody has written to for long. A wait has its own deadline."""

from collections.abc import Iterator

from gitthreads.audit.item import Item
from gitthreads.audit.memory import Memory
from gitthreads.index.summaries import summaries
from gitthreads.knowledge.statement import Statement
from gitthreads.model import Summary
from gitthreads.sources import threads
from gitthreads.text import one_line
from gitthreads.threads.listing import Filter
from gitthreads.times import days_since

_IDLE_DAYS = 60
_SHOWN = 3


def find(memory: Memory) -> Iterator[Item]:
    left: dict[str, list[str]] = {}
    for one in memory.live:
        if one.kind in ("next", "question"):
            left.setdefault(one.path, []).append(f"{one.kind}: {one_line(one.text, 120)}")
    for thread, day in sorted(idle_threads(memory), key=lambda pair: pair[1]):
        title = Statement(threads.NAME, thread.id, thread.path, "", "title", thread.title, date=day)
        summary = f"the thread has been idle for {days_since(day)} days"
        yield Item("idle", [title], summary, left.get(thread.path, [])[:_SHOWN], day)


def idle_threads(memory: Memory) -> Iterator[tuple[Summary, str]]:
    """Each with its last day."""
    active = Filter("active").statuses
    for thread in (one for each in memory.sources for one in summaries(memory.index, each, active)):
        day = thread.last_active_on or memory.dates.of(thread.path)[1]
        if day and not thread.wait and days_since(day) >= _IDLE_DAYS:
            yield thread, day
