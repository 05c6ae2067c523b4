"""Ranking a thread higher when the question names a file that it cites."""

from __future__ import annotations

from gitthreads.recall.index.tables import Index

# A citing thread's place is divided by this. One with no word in common starts from the second.
_LIFT = 4
_UNMATCHED_PLACE = 8


def with_citing_lifted(
    index: Index, matches: list[tuple[int, str]], citing: set[str]
) -> list[tuple[int, str]]:
    """`matches` are keys and statuses, the best first. `citing` are threads' paths."""
    if not citing:
        return matches
    places: dict[tuple[int, str], float] = {match: at for at, match in enumerate(matches)}
    unmatched = min(len(matches), _UNMATCHED_PLACE)
    for match in index.rows_at(citing):
        if match not in places:
            places[match], unmatched = unmatched, unmatched + 1
        places[match] = places[match] / _LIFT - 1
    return sorted(places, key=places.__getitem__)
