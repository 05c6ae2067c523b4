"""Ranking a thread higher when the question names a file that it cites."""

from gitthreads.citations.lookup import CitedNames
from gitthreads.citations.mentions import find_mentions
from gitthreads.index.full_text import Match
from gitthreads.index.index import Index

# A citing thread's place is divided by this. One with no word in common starts from the second.
_LIFT = 4
_UNMATCHED_PLACE = 8


def threads_citing_files_in(names: CitedNames, text: str) -> set[str]:
    """The paths of the threads that cite a file that the text names, even by its path's end."""
    mentions = find_mentions(names.repository, text[:4000])[:20] if names else []
    return names.threads_citing_ends(mention.name for mention in mentions)


def with_citing_lifted(index: Index, matches: list[Match], citing: set[str]) -> list[Match]:
    """`matches` come the best first. `citing` are threads' paths."""
    if not citing:
        return matches
    places: dict[Match, float] = {match: at for at, match in enumerate(matches)}
    unmatched = min(len(matches), _UNMATCHED_PLACE)
    query = "SELECT age, file, status FROM threads WHERE file = ?"
    rows = sorted(row for file in index.files(citing) for row in index.rows(query, file))
    for match in ((file, status) for _, file, status in rows):
        if match not in places:
            places[match], unmatched = unmatched, unmatched + 1
        places[match] = places[match] / _LIFT - 1
    return sorted(places, key=places.__getitem__)
