"""Finding the question that `answers` means."""

from __future__ import annotations

from gitthreads.errors import ThreadError
from gitthreads.formats.fields import question_words
from gitthreads.model import Entry, Question, Thread
from gitthreads.text import first_line, one_line, shell_word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gitthreads.formats.document import Document

_LISTED = 10


def find_question(thread: Thread, name: int | str, notify: Callable[[str], None]) -> Question:
    """The open question with this id, with this entry's id, or at this place among the open."""
    wanted = str(name).strip().strip("[]").lower()
    entry = next((e for e in thread.entries if e.type == "question" and e.id == wanted), None)
    named = question_of(thread, entry) if entry else None
    if found := named or next((q for q in thread.questions if q.id == wanted), None):
        if found.open:
            return found
        raise _refusal(thread, f"has already answered {quoted(found)}")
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


def answer_link(document: Document, name: int | str, notify: Callable[[str], None]) -> str:
    """What the answer's `answers` attribute must hold."""
    thread = document.thread
    unanswered = [question for question in thread.questions if question.open]
    return document.question_id(unanswered.index(find_question(thread, name, notify)) + 1)


def question_of(thread: Thread, entry: Entry) -> Question | None:
    """The question that this entry asked."""
    words = question_words(first_line(entry.content))
    listed = [question for question in thread.questions if question_words(question.text) == words]
    later = sum(
        other.type == "question" and question_words(first_line(other.content)) == words
        for other in thread.entries[entry.number :]
    )
    return listed[-1 - later] if later < len(listed) else None


def quoted(question: Question) -> str:
    return f'{question.id} "{one_line(question.text, 100)}"'


def _refusal(thread: Thread, cause: str) -> ThreadError:
    lines = [f"  {q.id}  {one_line(q.text, 70)}" for q in thread.questions if q.open]
    return ThreadError(
        "\n".join([f"{thread.id} {cause}", *lines[:_LISTED]]),
        hint=f"see them with `gitthreads resume {shell_word(thread.id)}`",
    )
