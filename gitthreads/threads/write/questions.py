"""Finding the question that `answers` means."""

from __future__ import annotations

from collections.abc import Callable

from gitthreads.errors import ThreadError
from gitthreads.knowledge.stated import entries_asking
from gitthreads.model import Entry, Question, Thread
from gitthreads.text import one_line, shell_word

_LISTED = 10


def find_question(thread: Thread, name: int | str, notify: Callable[[str], None]) -> Question:
    """The open question with this id, with this entry's id, or at this place among the open."""
    wanted = str(name).strip().strip("[]").lower()
    entry = next((e for e in thread.entries if e.type == "question" and e.id == wanted), None)
    named = question_of(thread, entry) if entry else None
    if found := named or next((q for q in thread.questions if q.id == wanted), None):
        if found.open:
            return found
        written = (thread.as_written or thread).questions
        is_withdrawn = any(one.id == found.id and one.open for one in written)
        raise _refusal(
            thread,
            f"{'no longer asks' if is_withdrawn else 'has already answered'} {quoted(found)}",
        )
    unanswered = [question for question in thread.questions if question.open]
    number = int(wanted) if wanted.isdecimal() and len(wanted) < 10 else 0
    if not 1 <= number <= len(unanswered):
        cause = f"has no open question {one_line(str(name), 40)}; it has {len(unanswered)}"
        raise _refusal(thread, cause)
    found = unanswered[number - 1]
    if found != thread.questions[number - 1]:
        notify(
            f"the numbers have shifted since earlier questions were answered: {number} now means "
            f"{quoted(found)}; give a question's id instead, which never changes"
        )
    return found


def question_of(thread: Thread, entry: Entry) -> Question | None:
    """The question that this entry asked."""
    asking = entries_asking(thread.as_written or thread)
    name = next((asked.id for asked, by in asking.items() if by.number == entry.number), entry.id)
    return next((question for question in thread.questions if question.id == name), None)


def quoted(question: Question) -> str:
    return f'{question.id} "{one_line(question.text, 100)}"'


def _refusal(thread: Thread, cause: str) -> ThreadError:
    lines = [f"  {q.id}  {one_line(q.text, 70)}" for q in thread.questions if q.open]
    return ThreadError(
        "\n".join([f"{thread.id} {cause}", *lines[:_LISTED]]),
        hint=f"see them with `gitthreads resume {shell_word(thread.id)}`",
    )
