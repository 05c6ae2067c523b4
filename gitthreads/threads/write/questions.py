"""Finding the question that `answers` means."""

from gitthreads.errors import ThreadError
from gitthreads.knowledge.stated import entries_asking
from gitthreads.model import Entry, Question, Thread
from gitthreads.text import one_line, shell_word

_LISTED = 10


def find_question(thread: Thread, name: int | str) -> Question:
    """The open question with this id, or that the entry with this number or id asked."""
    wanted = str(name).strip().strip("[]").lower()
    entry = next((e for e in thread.entries if wanted in (e.id, str(e.number))), None)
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
    if entry:
        raise _refusal(thread, f"asks no question in entry {entry.number}")
    raise _refusal(thread, f"has no open question or entry {one_line(str(name), 40)}")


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
