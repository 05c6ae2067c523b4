"""The short ids by which people name a thread's questions."""

from __future__ import annotations

from gitthreads.model import Question, short_hash

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_MARKUP = dict.fromkeys(map(ord, "\\*_`~"))


def question_words(text: str) -> str:
    """The text without the blanks and markup that a formatter may change."""
    return "".join(text.translate(_MARKUP).split())


def with_ids(asked: Iterable[tuple[str, bool]]) -> tuple[Question, ...]:
    """Give each (text, is open) an id. The `q` keeps one that is all digits from being a number."""
    questions: dict[str, Question] = {}
    tries: dict[str, int] = {}
    for text, is_open in asked:
        seed, name = question_words(text), ""
        while not name or name in questions:
            count = tries[seed] = tries.get(seed, 0) + 1
            digest = short_hash(seed if count == 1 else f"{seed} {count}")
            # Five digits would run out in a file of very many questions.
            name = "q" + (digest[:5] if count < 10 else digest)
        questions[name] = Question(name, text, is_open)
    return tuple(questions.values())
