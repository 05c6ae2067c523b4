"""Whether a thread is so plainly about a prompt that it is worth bringing up unasked."""

from __future__ import annotations

from gitthreads.recall.ranking.rank import Ranking
from gitthreads.recall.ranking.reading import Reading
from gitthreads.recall.ranking.vocabulary import EVERYDAY_WORDS


class Evidence:
    def __init__(self, ranking: Ranking) -> None:
        question = ranking.question
        self._everyday = question.among(EVERYDAY_WORDS)
        self._weights = {
            term: ranking.rarity(term) * (0.4 if term in self._everyday else 1)
            for term in question.terms
        }

    def strength(self, reading: Reading) -> float:
        """At least 1 when the evidence is strong."""
        held = max(
            (reading.name_terms | piece.terms for piece in reading.pieces),
            key=self._weight,
            default=reading.name_terms,
        )
        if len(held) < 2 or held <= self._everyday:
            return 0
        return self._weight(held) / sum(self._weights.values()) / 0.45

    def _weight(self, terms: set[str]) -> float:
        return sum(self._weights[term] for term in terms)
