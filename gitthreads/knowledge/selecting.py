"""Choosing among the statements of one thread."""

from collections.abc import Iterable

from gitthreads.knowledge.statement import Statement

_JOINED_CHARACTERS = 260


def standing(
    statements: Iterable[Statement], kind: str, *, newest_first: bool = False
) -> list[Statement]:
    """Those of a kind that stand: the entries, then what was typed by hand."""
    found = once_each(one for one in statements if one.kind == kind and one.stands)
    entries = [one for one in found if one.entry]
    return [*(reversed(entries) if newest_first else entries), *found[len(entries) :]]


def resolution_of(statements: list[Statement]) -> Statement | None:
    """How a closed thread ended: its last resolution, or the last correction of that."""
    written = (one for one in statements if one.kind == "resolution")
    latest = (statements[one.settled_by[-1] - 1] if one.settled_by else one for one in written)
    endings = [one for one in latest if one.stands and one.in_closed_thread]
    return max(endings, key=lambda one: one.entry or 0, default=None)


def once_each(statements: Iterable[Statement]) -> list[Statement]:
    """Of those that say the same, the last entry, or else the first that was typed."""
    every = list(statements)
    chosen: dict[tuple[str, str], Statement] = {}
    for one in every:
        if one.entry or (one.kind, one.words) not in chosen:
            chosen[one.kind, one.words] = one
    return [one for one in every if chosen[one.kind, one.words] is one]


def under_one_heading(statements: Iterable[Statement]) -> list[Statement]:
    """Join short typed constraints that repeat their heading. The result has all their ids."""
    result: list[Statement] = []
    for one in statements:
        start, last = f"{one.heading}: ", result[-1] if result else one
        item = one.text.removeprefix(start)
        if (
            last is not one
            and all(s.kind == "constraint" and not s.entry for s in (last, one))
            and all(s.text.startswith(start) for s in (last, one))
            and len(last.text) + len(item) < _JOINED_CHARACTERS
        ):
            text = f"{last.text.removesuffix('.')}; {item}"
            result[-1] = last._replace(id=f"{last.id} {one.id}", text=text)
        else:
            result.append(one)
    return result
