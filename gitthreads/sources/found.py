"""A count of what the documents and history gave."""

from collections import Counter
from typing import NamedTuple

from gitthreads.index.index import Index
from gitthreads.knowledge.statement import HISTORY
from gitthreads.text import one_line, plural


class Found(NamedTuple):
    """`place` is a folder or a file, and is empty for history."""

    source: str
    place: str
    noun: str
    number: int

    def __str__(self) -> str:
        counted = plural(self.number, self.noun)
        return counted + f" in {one_line(self.place, 80)}" * bool(self.place)

    def to_json(self) -> dict[str, object]:
        return {"source": self.source, "place": self.place, "kind": self.noun, "count": self.number}


def found_in(index: Index) -> list[Found]:
    """Documents before history, and the most first."""
    counts = Counter(index.facts("counted as").values())
    found = [Found(source, place, noun, number) for (source, place, noun), number in counts.items()]
    return sorted(
        found, key=lambda one: (one.source == HISTORY, one.noun != "decision", -one.number, one)
    )
