"""Three-way merging of values, sets, orders and lines."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

from gitthreads.git.merge_file import merge_file

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


class Chooser:
    """Resolves every conflict in favour of one side, and records each.

    After a conflict the merge is run again for the other side, and markers go where the two
    results differ. So whichever side the user keeps, it has everything that merged cleanly.
    """

    def __init__(self, side: str) -> None:
        self.side = side
        self.conflicts: list[str] = []

    def value(self, what: str, base: T, ours: T, theirs: T) -> T:
        if not disagree(base, ours, theirs):
            return changed(base, ours, theirs)
        self.conflicts.append(what)
        return ours if self.side == "ours" else theirs

    def lines(self, what: str, base: list[str], ours: list[str], theirs: list[str]) -> list[str]:
        if not disagree(base, ours, theirs):
            return changed(base, ours, theirs)
        texts = ["".join(f"{line}\n" for line in side).encode() for side in (base, ours, theirs)]
        merged, clean = merge_file(texts)
        if not clean:
            self.conflicts.append(what)
            merged, _ = merge_file(texts, f"--{self.side}")
        return merged.decode().split("\n")[:-1]


def disagree(base: T, ours: T, theirs: T) -> bool:
    return base != ours != theirs != base


def changed(base: T, ours: T, theirs: T) -> T:
    """Theirs if only they changed it, else ours."""
    return theirs if ours == base else ours


def numbered(keys: Iterable[K]) -> list[tuple[K, int]]:
    """Each key with its occurrence number, so that deliberate repeats stay distinct."""
    seen: Counter[K] = Counter()
    distinct = []
    for key in keys:
        distinct.append((key, seen[key]))
        seen[key] += 1
    return distinct


def survivors(base: Iterable[K], ours: Iterable[K], theirs: Iterable[K]) -> set[K]:
    """What both sides have, and what either added."""
    left, right = set(ours), set(theirs)
    return (left & right) | ((left | right) - set(base))


def merge_order(
    base: Sequence[K],
    ours: Sequence[K],
    theirs: Sequence[K],
    *,
    keep: set[K] | None = None,
    precedes: Callable[[K, K], bool] = lambda ours, theirs: True,
) -> list[K]:
    """The keys to keep (by default the survivors), each once, and in each side's own order.

    `precedes` chooses between one of ours and one of theirs whose order neither side gives.
    """
    kept = survivors(base, ours, theirs) if keep is None else keep
    left, right = ([key for key in reversed(side) if key in kept] for side in (ours, theirs))
    shared = set(left) & set(right)
    in_base = {key: place for place, key in enumerate(base)}
    merged: dict[K, None] = {}
    while left and right:
        mine, other = left[-1], right[-1]
        if mine in merged or mine == other:
            take_ours = True
        elif other in merged:
            take_ours = False
        elif (mine in shared) != (other in shared):
            take_ours = other in shared
        elif mine in in_base and other in in_base and mine in shared:
            take_ours = in_base[other] < in_base[mine]  # the side that moved them wins
        else:
            take_ours = precedes(mine, other)
        merged[(left if take_ours else right).pop()] = None
    return list(merged | dict.fromkeys(reversed(left or right)))
