"""Before each prompt: the overdue waits, and the threads that the prompt is plainly about."""

from __future__ import annotations

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation
from gitthreads.agents.hooks.warn import warning
from gitthreads.config.git_config import GitConfig, start_reading
from gitthreads.errors import UsageError
from gitthreads.git.process import Process
from gitthreads.git.repository import Repository
from gitthreads.store.cache.catalog import read_views
from gitthreads.store.cache.share import Share
from gitthreads.text import DATA_LABEL, one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.citations.marks import Marks
    from gitthreads.recall.reminders import Reminder
    from gitthreads.store.cache.catalog import Views

_CHARACTERS = 1200
_SHORTEST_QUOTE = 60
_LONGEST_QUOTE = 320
# From the hook's start: when it stops reading files for their waits, and for the index.
_WAITS_SECONDS = 0.25
_INDEX_SECONDS = 0.5
_MARKS_SECONDS = 0.2
_DATES_SECONDS = 0.15


def prompt_context(repository: Repository, event: Event) -> str:
    for_waits, for_index = Share(_WAITS_SECONDS), Share(_INDEX_SECONDS)
    try:
        git_config = start_reading(repository)  # git runs while the threads are looked at
    except UsageError:  # git is missing, which `_recalled` will say
        git_config = None
    views = read_views(repository, "waits", "cites", progress=for_waits, hurried=True)
    try:
        recalled = _recalled(repository, event, views, for_index, for_waits.left, git_config)
    except Exception as error:  # the waits are still worth reporting
        recalled = ""
        conversation = Conversation(repository, event)
        if "recall failed" not in conversation:
            conversation.remember("recall failed")
            recalled = f"gitthreads could not recall threads: {one_line(str(error), 200)}"
    return f"{warning(repository, event.session, views)}\n{recalled}".strip()


def _recalled(
    repository: Repository,
    event: Event,
    views: Views,
    share: Share,
    unread: set[str],
    git_config: Process | None,
) -> str:
    conversation = Conversation(repository, event)
    stamps = views["stamps"]
    found: list[Reminder] = []
    if GitConfig(repository, git_config).get("gitthreads.promptRecall") != "false":
        from gitthreads.recall.reminders import reminders

        prompt = event.prompt
        citing = None
        if views["cites"] and "." in prompt:
            from gitthreads.citations.lookup import CitedNames

            citing = CitedNames(repository, views).threads_citing_names_in(prompt)
        found, left = reminders(repository, prompt, stamps, share, citing=citing)
        found = [each for each in found if f"thread:{each.id}" not in conversation]
        unread = unread | left
    notice = ""
    if unread and "unread" not in conversation:
        conversation.remember("unread")
        notice = (
            f"gitthreads has not read {len(unread):,} of the {len(stamps):,} threads yet, and "
            "reads more at each prompt. `gitthreads recall TEXT` reads them all."
        )
    conversation.remember(*(f"thread:{each.id}" for each in found))
    if undated := [each for each in found if not each.date]:
        from gitthreads.threads.dates import Dates

        dates = Dates(repository, _DATES_SECONDS)
        for each in undated:
            each.date = dates.of(each.path)[1]
    marks = None
    if any(each.path in views["cites"] for each in found):
        from gitthreads.citations.marks import Marks

        marks = Marks(repository, _MARKS_SECONDS)
    return "\n".join([*_quoted(found, _CHARACTERS - len(notice) - 1, marks), notice]).strip()


def _quoted(found: list[Reminder], room: int, marks: Marks | None) -> list[str]:
    """Each thread gets an equal part of the room, and what it leaves goes to the next."""
    if not found:
        return []
    from gitthreads.store.successors import caveat

    lines = [f"Earlier threads on this (`gitthreads resume ID` gives more). {DATA_LABEL}"]
    room -= len(lines[0])
    for at, thread in enumerate(found):
        part = room // (len(found) - at)
        date = thread.date or "undated"
        about = f"({thread.status}, {date}{caveat(thread.id, thread.superseded_by)})"
        own = [f"- {one_line(thread.id, 150)}: {one_line(thread.title, 80)} {about}"]
        for count, line in enumerate(thread.lines[:4]):
            left = part - sum(len(each) + 1 for each in own) - 1
            mark = marks.of(thread.path, line[0], line[3]) if marks else ""
            mark += thread.dispute(line)
            label = f"  {one_line(line[1], 30)}{f' ({line[2]})' if line[2] else ''}{mark}: "
            if left - len(label) < min(_SHORTEST_QUOTE, len(line[3])):
                break
            # A long first quote must leave room for the decision that follows it.
            most = left * 3 // 5 if not count and thread.lines[1:] else left
            length = max(min(most - len(label), _LONGEST_QUOTE), _SHORTEST_QUOTE)
            own.append(label + thread.excerpt(line, min(length, left - len(label))))
        room -= sum(len(each) + 1 for each in own)
        lines += own
    return lines
