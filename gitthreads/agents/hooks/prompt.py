"""Before each prompt: the overdue waits, and the threads that the prompt is plainly about."""

import re
from functools import partial

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation, subject_of
from gitthreads.agents.hooks.warn import warning
from gitthreads.citations.lookup import CitedNames
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.index.time_limit import TimeLimit
from gitthreads.knowledge.statement import Statement, joined
from gitthreads.recall.quotable import label_of, mark_of
from gitthreads.recall.ranking.rank import threads_citing_files_in
from gitthreads.recall.reminders import Reminder, reminders
from gitthreads.sources import threads
from gitthreads.sources.work_tree import AT_A_PROMPT
from gitthreads.store.settings import Settings
from gitthreads.text import DATA_LABEL, UNMERGED, one_line

_CHARACTERS = 1200
_LINES = 4
_SHORTEST_QUOTE = 60
_LONGEST_QUOTE = 320
# From the hook's start: when it stops reading files, and when it stops indexing their words.
_READING_SECONDS = 0.3
_INDEXING_SECONDS = 0.5
_MARKS_SECONDS = 0.2
_DATES_SECONDS = 0.15
# What agents send through the prompt hook themselves: whole messages, and blocks beside a prompt.
_MACHINE_MESSAGE = (
    r"\s*<(?:[a-z]+[-_]notification|(?:teammate|agent|cross-session)-message|turn_aborted"
    r"|(?:local-command|bash)-(?:stdout|stderr|caveat))[\s>]"
)
_MACHINE_BLOCK = r"(?s)<(system-reminder|task-notification|ide_opened_file)>.*?(?:</\1>|\Z)"


def prompt_context(repository: Repository, event: Event) -> str:
    for_reading = TimeLimit(_READING_SECONDS, partial(threads.waits_first, repository))
    for_indexing = TimeLimit(_INDEXING_SECONDS)
    index = Index(repository, *AT_A_PROMPT, limit=for_reading)
    conversation = Conversation(repository, event)
    try:
        recalled = _recalled(index, _typed(event.prompt), conversation, for_indexing)
    except Exception as error:  # the waits are still worth reporting
        recalled = ""
        if "recall failed" not in conversation:
            conversation.remember("recall failed")
            recalled = f"gitthreads could not recall threads: {one_line(str(error), 200)}"
    return f"{warning(index, conversation)}\n{recalled}".strip()


def _typed(prompt: str) -> str:
    """What a person wrote. A machine's message must not use up a thread's one mention."""
    if "</" not in prompt:
        return prompt
    if re.match(_MACHINE_MESSAGE, prompt):
        return ""
    return re.sub(_MACHINE_BLOCK, "", prompt)


def _recalled(
    index: Index,
    prompt: str,
    conversation: Conversation,
    limit: TimeLimit,
) -> str:
    found: list[Reminder] = []
    unread, notice = len(index.unread), ""
    if Settings(index.repository, in_hook=True).get("promptRecall"):
        citing = threads_citing_files_in(CitedNames(index), prompt) if "." in prompt else None
        found, unread = reminders(index, prompt, limit, citing=citing)
        found = [each for each in found if _has_news(each, conversation)]
    if unread and "unread" not in conversation:
        conversation.remember("unread")
        total, noun = len(index.paths(threads)), "threads"
        if (every := sum(len(each.files) for each in index.stamps.values())) > total:
            total, noun = max(every, unread), "threads and records"
        notice = (
            f"gitthreads has not read {unread:,} of the {total:,} {noun} yet, "
            "and reads more at each prompt. `gitthreads recall TEXT` reads them all."
        )
    conversation.remember(*(f"thread:{each.thread.id}" for each in found))
    for each in found:
        _add_dates(index.repository, each)
    marks = _code_marks(index.repository, found)
    lines, given = _quoted(found, _CHARACTERS - len(notice) - 1, marks)
    if given:
        conversation.receipt("prompt", given)
    return "\n".join([*lines, notice]).strip()


def _has_news(found: Reminder, conversation: Conversation) -> bool:
    """A thread is told once, but another worktree's is being written to: each new entry counts."""
    thread = found.thread
    is_told = f"thread:{thread.id}" in conversation
    if not thread.id.startswith(UNMERGED):
        return not is_told
    said = (one for one in reversed(thread.statements) if one.stands and not one.is_repeat)
    new = [one for one in said if subject_of(one, "seen") not in conversation]
    conversation.remember(*(subject_of(one, "seen") for one in new))
    if is_told:
        ids = {one.id for one in new}
        best = [one for one in found.lines if one.id in ids]
        found.lines = list({one.id: one for one in (*best, *new)}.values())
    return not is_told or bool(new)


def _add_dates(repository: Repository, found: Reminder) -> None:
    if found.thread.origin:
        return
    if not (found.date and all(line.date or not line.id for line in found.lines[:_LINES])):
        from gitthreads.store.dates import Dates  # with the model, a fifth of the hook's time

        dates = Dates(repository, _DATES_SECONDS)
        found.date, found.lines = (
            found.date or dates.of(found.thread.path)[1],
            dates.fill_in(found.lines),
        )


def _code_marks(repository: Repository, found: list[Reminder]) -> dict[tuple[str, str], str]:
    """By each line's path and id."""
    citing = [
        one for each in found for one in each.thread.statements if one.citations and not one.origin
    ]
    if not citing:
        return {}
    from gitthreads.citations.marks import Marks, code_mark  # a tenth of the hook's time

    outdated = Marks(repository, _MARKS_SECONDS).outdated(citing)
    return {(one.path, one.id): code_mark(one, outdated) for each in found for one in each.lines}


def _quoted(
    found: list[Reminder], room: int, marks: dict[tuple[str, str], str]
) -> tuple[list[str], list[Statement]]:
    """Each thread gets an equal part of the room, and what it leaves goes to the next."""
    if not found:
        return [], []
    given = []
    lines = ["Earlier threads on this (`gitthreads resume ID` gives more):"]
    if any(each.thread.origin for each in found):
        lines = ["Already known about this (`gitthreads recall TEXT` gives more):"]
    room -= len(lines[0]) + len(DATA_LABEL) + 1
    for at, each in enumerate(found):
        part, thread = room // (len(found) - at), each.thread
        about = joined(each.status, each.date or "undated", thread.caveat)
        own = [
            f"- {one_line(thread.origin or thread.id, 200)}: {one_line(thread.title, 80)} ({about})"
        ]
        for count, line in enumerate(each.lines[:_LINES]):
            left = part - sum(len(text) + 1 for text in own) - 1
            mark = marks.get((line.path, line.id), "") + mark_of(line)
            label = f"  {one_line(label_of(line), 30)}{f' ({line.date})' * bool(line.date)}{mark}: "
            if left - len(label) < min(_SHORTEST_QUOTE, len(line.text)):
                break
            # A long first quote must leave room for the decision that follows it.
            most = left * 3 // 5 if not count and each.lines[1:] else left
            length = max(min(most - len(label), _LONGEST_QUOTE), _SHORTEST_QUOTE)
            own.append(label + each.excerpt(line, min(length, left - len(label))))
            given.append(line)
        room -= sum(len(text) + 1 for text in own)
        lines += own
    return lines, given
