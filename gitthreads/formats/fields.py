"""A wait's declared fields and the tags, which have the same keys in both formats."""

from __future__ import annotations

from gitthreads.model import CLOSING_FIELDS, WAIT_FIELDS, Wait

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping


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
