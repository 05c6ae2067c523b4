"""How near each thread is in meaning to a question, and whether that is near enough to speak."""

import re
from math import log

import numpy as np

from gitthreads.index.full_text import Match
from gitthreads.recall.meaning.installed import COMMAND_SECONDS
from gitthreads.recall.meaning.model import Floats, unit
from gitthreads.recall.meaning.vectors import Vectors, digest_of_text, passages_of
from gitthreads.recall.ranking.question import QuestionTerms
from gitthreads.recall.ranking.rank import Ranking
from gitthreads.recall.ranking.reading import Reading

# What chance seldom reaches among so many passages, and how that rises with their logarithm.
_STRONG = 0.335
_FEW_PASSAGES = 28
_GROWTH = 0.05
# A hit of `recall` may be this much further.
_ASKED = 0.1
_NEAR_A_RULE = 0.4
# Two topics in common count for a little.
_SEVERAL_WORDS = 0.03
# A document, a long prompt and one sentence of many give chance more tries, and must be nearer.
_LONG = 0.05
_ONE_SENTENCE = 0.08
# A thread this far behind the nearest is not named for its meaning.
_BEHIND = 0.1
# Under this, shared words are a coincidence.
_COINCIDENCE = 0.32
# In characters. The model reads only the start of a longer text.
_READ_WHOLE = 400
_SHORT = 200
_PASTE = 2000
# A passage further than this is not worth quoting.
_QUOTED = 0.25
# What the first place by words adds, as a share of what is strong, and the place that adds half.
_FIRST_BY_WORDS = 0.5
_HALVED_AT = 3
_TOGETHER = 3


class Nearness:
    """Inside `Index.query`. `waiting` has the files of the threads that have no vectors yet."""

    def __init__(self, vectors: Vectors, text: str, question: QuestionTerms) -> None:
        self._all, self._model, self._question = vectors, vectors.model, question
        self.waiting = set(vectors.waiting())
        files, self._digests, self._vectors = vectors.of_threads()
        sentences = [one for one in re.split(r"(?<=[.?!])\s+|\n", text.strip()) if one]
        count = 1 if len(text) > _PASTE else 2  # people ask before or after what they paste
        ends = dict.fromkeys(sentences[:count] + sentences[-count:])
        topical = (
            [one for one in ends if len(one) <= _SHORT and len(self._topics(one)) > 1]
            if sentences[1:]
            else []
        )
        self._parts = [text, *topical]
        self._asked = np.array([self._model.embed(part) for part in self._parts])
        self._handicaps = np.array(
            [_LONG * (len(text) > _SHORT)] + [_ONE_SENTENCE] * len(topical), np.float32
        )
        self._rows: dict[int, slice] = {}
        self._scores: dict[int, float] = {}
        self._strong = self._nearest = _STRONG
        if not files:
            return
        embedded, starts, counts = np.unique(files, return_index=True, return_counts=True)
        self._similar = self._model.similarity(self._vectors, self._asked) - self._handicaps
        best = np.maximum.reduceat(self._similar.max(axis=1), starts)
        self._scores = dict(zip(embedded.tolist(), best.tolist(), strict=True))
        self._rows = dict(zip(self._scores, map(slice, starts, starts + counts), strict=True))
        passages = len(files) * (1 + len(self.waiting) / len(embedded))
        self._strong += _GROWTH * log(max(passages / _FEW_PASSAGES, 1))
        self._nearest = max(self._scores.values())

    def fused(self, matches: list[Match], ranking: Ranking) -> list[Match]:
        """`matches` by words and the threads that are near, by similarity and rank together.

        Two ranks would not do: among few threads, any that shares a word would beat the nearest.
        """
        rows = self._all.index.rows("SELECT file, status, weight FROM threads")
        # Where they are as near, this checkout's threads come before documents and other stores.
        scores = {
            (file, status): self._scores[file] - _LONG * (weight < 1)
            for file, status, weight in rows
            if file in self._scores
        }
        ordered = sorted(scores.values(), reverse=True) or [0]
        merits = {one: score for one, score in scores.items() if score >= self._strong - _ASKED}
        on_topic = ranking.on_topic({file for file, _ in matches})
        for at, match in enumerate(matches):
            # A thread without vectors is taken to have the same rank in both.
            score = scores.get(match, ordered[min(at, len(ordered) - 1)])
            added = self._strong * _FIRST_BY_WORDS / (1 + at / _HALVED_AT)
            merits[match] = score + added * (match[0] in on_topic)
        return sorted(merits, key=merits.__getitem__, reverse=True)

    def is_strong(self, reading: Reading) -> bool:
        """Whether the thread is plainly what is meant, whatever words it has."""
        if self._scores.get(reading.file, -1) < max(self._strong, self._nearest - _BEHIND):
            return False
        vectors = self._vectors[self._rows[reading.file]]
        part = int(self._similar[self._rows[reading.file]].max(axis=0).argmax())
        similarity = self._as_a_whole(vectors, self._asked[part])
        shared = reading.terms & self._topics(self._parts[part])
        if len(shared) == 1:  # one word in common brings any two short texts near
            words = self._parts[part].split()
            terms = self._question.read(words)
            rest = [word for word, own in zip(words, terms, strict=True) if shared.isdisjoint(own)]
            without = self._as_a_whole(vectors, self._model.embed(" ".join(rest)))
            similarity = (similarity + without) / 2
        elif shared:
            similarity += _SEVERAL_WORDS
        handicap = self._handicaps[part] + _LONG * bool(reading.thread.origin)
        return bool(similarity - handicap >= self._strong)

    def is_far(self, reading: Reading) -> bool:
        """Whether the words that a thread shares with the question mean something else in it."""
        if reading.file not in self._rows or len(self._parts[0]) > _READ_WHOLE:
            return False
        # The passage with the words may be one that a long thread has no vector for.
        matching = [self._model.embed(line.text) for line in reading.matches(1)]
        vectors = np.array([*self._vectors[self._rows[reading.file]], *matching])
        nearest = max(self._as_a_whole(vectors, part) for part in self._asked)
        return nearest < _COINCIDENCE

    def among(self, texts: list[str]) -> list[int]:
        """The places of those that are near, the nearest first. Call it outside `Index.query`."""
        places, vectors = self._all.of_texts(texts, COMMAND_SECONDS)
        similar = self._model.similarity(vectors, self._asked[0]).tolist() if places else []
        ranked = sorted(zip(similar, places, strict=True), reverse=True)
        return [at for score, at in ranked if score >= _NEAR_A_RULE]

    def point_out(self, reading: Reading) -> Reading:
        """Have it quote its nearest passage first."""
        if rows := self._rows.get(reading.file):
            scores = dict(zip(self._digests[rows], self._similar[rows].max(axis=1), strict=True))
            lines = passages_of(reading.thread)
            similar = [scores.get(digest_of_text(line.text), 0) for line in lines]
            if similar and max(similar) >= _QUOTED:
                reading.nearest = lines[similar.index(max(similar))]
        return reading

    def _as_a_whole(self, vectors: Floats, asked: Floats) -> float:
        """The nearest passage, and the title with the nearest few. One alone may be a chance."""
        each = self._model.similarity(vectors, asked)
        together = unit(vectors[0] + vectors[1:][np.argsort(-each[1:])[:_TOGETHER]].sum(axis=0))
        return float(each.max() + self._model.similarity(together, asked)) / 2

    def _topics(self, text: str) -> set[str]:
        return self._question.topics.intersection(*self._question.read([text]))
