"""What both formats read alike: a wait's declared fields, the tags, and the ids of questions."""

from collections.abc import Iterable, Mapping

from gitthreads.model import CLOSING_FIELDS, WAIT_FIELDS, Question, Wait, short_hash

_MARKUP = dict.fromkeys(map(ord, "\\*_`~"))


def read_wait(values: Mapping[str, object], problem: str | None = None) -> Wait | None:
    """The wait that the values declare, if any. With a `problem`, the predicate is left out."""
    if "predicate" not in values and "expected_by" not in values:
        return None
    if not isinstance(values.get("predicate"), str | None):
        problem = problem or "the predicate is not text; put it in quotes"
    declared = {
        name: str(value) if isinstance(value := values.get(name), str | int | float) else None
        for name in (*WAIT_FIELDS, *CLOSING_FIELDS)
    }
    if problem:
        declared["predicate"] = None
    return Wait(**declared, problem=problem)


def wait_values(wait: Wait | None) -> dict[str, str]:
    """The fields to write for a new thread, in their order."""
    if wait is None:
        return {}
    values = {name: getattr(wait, name) for name in (*WAIT_FIELDS, *CLOSING_FIELDS)}
    values["predicate"] = wait.predicate or ""
    return {name: value for name, value in values.items() if value is not None}


def read_tags(value: object) -> list[str]:
    """Tags from a list, or from text with commas."""
    if isinstance(value, str):
        return [tag for part in value.split(",") if (tag := part.strip())]
    if isinstance(value, list):
        return [str(tag) for tag in value if isinstance(tag, str | int | float) and tag != ""]
    return []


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
