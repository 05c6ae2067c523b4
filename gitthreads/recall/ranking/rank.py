"""Ranking threads by any term of a question: BM25, in which the title counts most."""

from collections.abc import Iterable
from itertools import combinations
from math import log

from gitthreads.citations.lookup import CitedNames
from gitthreads.citations.mentions import find_mentions
from gitthreads.index.full_text import FullText, Match
from gitthreads.index.index import Index
from gitthreads.recall.ranking.question import QuestionTerms

_NOT_THREADS = "SELECT file FROM threads WHERE weight < 1"
_MOST_TERMS = 256
_MOST_EVERYDAY = 6
_EFFORT = 3000
_EFFORT_FOR_A_TERM = 200
# Rarity is judged as if this many other threads existed, or in a store of three nothing is rare.
_UNSEEN_THREADS = 20

# A citing thread's place is divided by this. One with no word in common starts from the second.
_LIFT = 4
_UNMATCHED_PLACE = 8


class Ranking:
    """Scoring takes time for each thread that has a term. So terms are taken rarest first, until
    they add up to `effort` threads: those left out are the ones that say least."""

    def __init__(self, text: FullText, question: QuestionTerms, effort: int | None = None) -> None:
        effort = effort or min(_EFFORT + _EFFORT_FOR_A_TERM * len(question.terms), 10 * _EFFORT)
        self.text = text
        self.question = question
        self._counts = {t: text.count(question.expression(t), effort) for t in question.terms}
        found = [count for count in self._counts.values() if count]
        self.has_only_a_common_term = found == [effort] and len(self._counts) > 1
        self._chosen: list[str] = []
        for term in sorted(filter(self._counts.get, self._counts), key=self._counts.__getitem__):
            effort -= self._counts[term]
            if (effort < 0 and self._chosen) or len(self._chosen) == _MOST_TERMS:
                break
            self._chosen.append(term)

    def best(self, limit: int = -1) -> list[Match]:
        """Each thread that has a term, the best first."""
        expression = " OR ".join(map(self.question.expression, self._chosen))
        return self.text.ranked(expression, limit) if expression else []

    def best_for_a_question(self) -> list[Match]:
        """With no word of the topic, a thread needs two others. Documents and reverts are many,
        and need that word."""
        best, topics = self.best(), self.question.topics
        everyday = [self.question.expression(t) for t in self._chosen if t not in topics]
        if not (topics and everyday):
            return best
        kept = self.on_topic({file for file, _ in best})
        if pairs := " OR ".join(map(" AND ".join, combinations(everyday[:_MOST_EVERYDAY], 2))):
            records = {file for (file,) in self.text.index.rows(_NOT_THREADS)}
            kept |= {file for file, _ in self.text.ranked(pairs)} - records
        return [match for match in best if match[0] in kept]

    def on_topic(self, files: set[int]) -> set[int]:
        """Those with more than an everyday word of the question. All, if it has no other."""
        if not (topics := self.question.topics):
            return files
        expression = " OR ".join(self.question.expression(t) for t in self._chosen if t in topics)
        return files & {file for file, _ in self.text.ranked(expression)} if expression else set()

    def best_by_phrase(self, pairs: Iterable[tuple[str, str]], limit: int) -> list[Match]:
        """The same for pairs of terms side by side, which may be rare where neither term is."""
        chosen = set(self._chosen)
        phrases = (
            " + ".join(map(self.question.expression, pair))
            for pair in sorted(pairs)
            if chosen.issuperset(pair)
        )
        expression = " OR ".join(phrases)
        return self.text.ranked(expression, limit) if expression else []

    def rarity(self, term: str) -> float:
        """1 for a term that at most one thread has, and near 0 for one that thousands all have."""
        size = self.text.size + _UNSEEN_THREADS
        return log(size / max(self._counts[term], 1)) / log(size)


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
