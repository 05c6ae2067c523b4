"""Whether a thread is so plainly about a prompt that it is worth bringing up unasked.

A rank says only that no thread is nearer. Evidence sets the terms that a thread's title and one of
its entries share with the prompt against all of the prompt's, so those it lacks count against it.
"""

import re
from functools import cached_property
from itertools import pairwise
from math import log, sqrt

from gitthreads.index.words import fold
from gitthreads.knowledge.statement import Statement
from gitthreads.recall.ranking.rank import Ranking
from gitthreads.recall.ranking.reading import Piece, Reading, is_same
from gitthreads.recall.ranking.vocabulary import STOP_WORDS

# What a term counts for: an everyday word, and one outside the title and the weighty entries.
_EVERYDAY = 0.4
_IN_PASSING = 0.7
# Katakana spells sounds, so one word makes several pairs of characters, and is no phrase.
_KATAKANA = 0.5
# What is added for two terms side by side in both, and for a prompt that repeats the whole title.
_PHRASE = 0.5
_WEIGHTY_PHRASE = 1.2
_WHOLE_TITLE = 0.5
# A long prompt is also judged sentence by sentence, and against a weighty entry clause by clause.
# That gives chance more tries.
_ONE_SENTENCE = 0.9
# The more a prompt says, the more must match, but less than in proportion.
_GROWTH = 0.6
_SHORTEST_PROMPT = 2.0
_STRONG = 0.8
# Few threads give chance few tries, so less is enough. In between, it goes by the logarithm.
_STRONG_AMONG_FEW = 0.6
_FEW_THREADS = 30
_MANY_THREADS = 200
# A longer thread has as many tries as several.
_BRIEF_THREAD_CHARACTERS = 3000
# A prompt with this share of a constraint's words is about it, however everyday they are.
_MOST_OF_A_CONSTRAINT = 0.6
# Among few threads, these shares of a short prompt's weight are enough. Among many, all is needed.
_SOME_OF_A_PROMPT = 0.35
_MUCH_OF_A_PROMPT = 0.45
# An acronym, or a capital inside a sentence. A long prompt, such as a log, has these by chance.
_NAME = r"\b[A-Z]{3,}\b|(?<![.:;!?] )(?<=[ /(])[A-Z]\w{2,}"
_SHORT_PROMPT_CHARACTERS = 200


class Evidence:
    def __init__(self, ranking: Ranking, text: str) -> None:
        question = ranking.question
        self._short_prompt = text if len(text) <= _SHORT_PROMPT_CHARACTERS else ""
        katakana = {term for term in question.terms if "\u3099" <= term[0] <= "\u30fc"}
        self._pairs = {pair for pair in question.pairs if not katakana.issuperset(pair)}
        many = log(max(ranking.text.size / _FEW_THREADS, 1), _MANY_THREADS / _FEW_THREADS)
        self._is_small_store = many < 1
        # How much of the usual evidence a thread needs. Documents are long, and need it all.
        self._thread_share = 1 - (1 - _STRONG_AMONG_FEW / _STRONG) * max(1 - many, 0)
        # A request opens with a verb, such as "store" or "swap", which threads have by chance.
        self._verb = set(question.read(text.split(maxsplit=1)[:1] or [""])[0])
        self._some = _SOME_OF_A_PROMPT + (1 - _SOME_OF_A_PROMPT) * many
        self._much = _MUCH_OF_A_PROMPT + (1 - _MUCH_OF_A_PROMPT) * many
        self._everyday = question.terms.keys() - question.topics
        self.topical_pairs = [pair for pair in self._pairs if self._everyday.isdisjoint(pair)]
        # The root, since a project's own words are common in its threads and still name its topics.
        self._weights = {
            term: sqrt(ranking.rarity(term)) * (_EVERYDAY if term in self._everyday else 1)
            for term in question.terms
        }
        for term in katakana:
            self._weights[term] *= _KATAKANA
        sentences = [
            sentence.split(", ") for sentence in re.split(r"[.?!;]\s|\n", text.replace("。", "\n"))
        ]
        read = iter(question.read([clause for clauses in sentences for clause in clauses]))
        terms = [[frozenset(next(read)) - {""} for _ in clauses] for clauses in sentences]
        # For the terms of each part of the prompt, the weight that is strong evidence.
        self._needed = self._needs([frozenset().union(*each) for each in terms], _ONE_SENTENCE)
        self._needed |= self._needs([frozenset(question.terms)], 1)
        clauses = [clause for each in terms for clause in each]
        self._with_clauses = self._needs(clauses, _ONE_SENTENCE) | self._needed

    def __bool__(self) -> bool:
        """False for a prompt such as "run the tests", which no thread can be plainly about."""
        return bool(self._needed)

    @cached_property
    def names(self) -> list[str]:
        return re.findall(_NAME, self._short_prompt)

    def is_strong(self, reading: Reading, share: float = 1) -> bool:
        """`share` is how much of the usual evidence is enough."""
        is_one_of_few = self._is_small_store and not reading.thread.origin
        is_brief = reading.characters <= _BRIEF_THREAD_CHARACTERS
        shared = reading.terms - self._everyday
        if is_one_of_few and is_brief and self._short_prompt and len(shared) > 1:
            share = min(share, self._thread_share)
        pieces = sorted(reading.pieces, key=lambda piece: -self._sum(piece.terms))
        likely = [*pieces[:4], *[piece for piece in pieces[4:] if piece.is_weighty][:4]]
        if not likely:
            return self._is_strong_with(reading, None, share)
        is_strong = any(self._is_strong_with(reading, piece, share) for piece in likely)
        if is_strong or self.names_what_is_ruled_out(reading):
            return True
        weighty = [piece for piece in likely if piece.is_weighty and piece.line.stands]
        if not (is_one_of_few and self._short_prompt):
            return False
        return (
            any(map(self._repeats_a_constraint, weighty))
            or any(self._names_a_dead_end(reading, piece) for piece in weighty)
            or self._has_much_of_the_prompt(reading, pieces[:2] if is_brief else weighty[:1])
        )

    def answering(self, reading: Reading, quoted: list[Statement]) -> list[Statement]:
        """What stands and has a telling term that neither the title nor `quoted` has."""
        told = reading.name_terms.union(
            self._everyday, *(piece.terms for piece in reading.pieces if piece.line in quoted)
        )
        weighty = [piece for piece in reading.pieces if piece.is_weighty and piece.line.stands]
        weighty.sort(key=lambda piece: -self._sum(piece.terms - told))
        return [piece.line for piece in weighty if piece.terms - told]

    def _repeats_a_constraint(self, piece: Piece) -> bool:
        """As "add rich as a dependency" does "Do not add runtime dependencies"."""
        if piece.line.kind != "constraint" or len(piece.terms) < 2:
            return False
        words = set(fold(piece.line.text).split()) - STOP_WORDS
        return len(piece.terms) >= _MOST_OF_A_CONSTRAINT * len(words)

    def _names_a_dead_end(self, reading: Reading, piece: Piece) -> bool:
        """One name is enough, such as Elasticsearch, if the thread has it only there."""
        if piece.line.kind != "dead-end" or not piece.terms - self._everyday:
            return False
        others = [reading.title, *(one.line.text for one in reading.pieces if one is not piece)]
        names = set(self.names) & set(re.findall(r"\w+", piece.line.text))
        return any(all(name not in text for text in others) for name in names)

    def _has_much_of_the_prompt(self, reading: Reading, pieces: list[Piece]) -> bool:
        """With the title, one piece has some of its weight, or two have much between them."""
        whole = sum(self._weights.values())
        for count, much in enumerate((self._some, self._much), 1):
            held = frozenset(reading.name_terms.union(*(piece.terms for piece in pieces[:count])))
            if self._names_a_topic(held - self._verb) and self._sum(held) >= much * whole:
                return True
        return False

    def names_what_is_ruled_out(self, reading: Reading) -> bool:
        """One word is enough if it is a name, such as SAML, that only the constraints mention."""
        lines = [piece.line for piece in reading.pieces if piece.terms - self._everyday]
        constraints = [line for line in lines if line.kind == "constraint"]
        for name in self.names if constraints else ():
            ruling = [line for line in constraints if name in re.findall(_NAME, line.text)]
            others = (line for line in lines if name in line.text and line not in ruling)
            is_topic = name in reading.title or any(
                not any(is_same(line, one) for one in ruling) for line in others
            )
            if ruling and not is_topic:
                return True
        return False

    def _needs(self, parts: list[frozenset[str]], share: float) -> dict[frozenset[str], float]:
        return {
            part: _STRONG * max(self._sum(part), _SHORTEST_PROMPT) ** _GROWTH / share
            for part in parts
            if self._names_a_topic(part)
        }

    def _is_strong_with(self, reading: Reading, piece: Piece | None, share: float) -> bool:
        """Whether the title and this piece have enough of any part of the prompt."""
        title, named = reading.title_words, reading.name_terms
        is_weighty = piece is not None and piece.is_weighty
        trust = 1 if is_weighty else _IN_PASSING
        phrases = dict.fromkeys(self._pairs.intersection(pairwise(title)), _PHRASE)
        for pair in self._pairs.intersection(pairwise(piece.words if piece else ())):
            phrases[pair] = _WEIGHTY_PHRASE if is_weighty else phrases.get(pair, _PHRASE * trust)
        held = named | piece.terms if piece else named
        for part, needed in (self._with_clauses if is_weighty else self._needed).items():
            if not self._names_a_topic(both := part & held):
                continue
            title_share = sum(map(part.__contains__, title)) / max(len(title), 3)
            shared = self._sum(both & named) * (1 + _WHOLE_TITLE * title_share)
            shared += self._sum(both - named) * trust
            for (first, second), bonus in phrases.items():
                if first in part and second in part:
                    shared += bonus * min(self._weights[first], self._weights[second])
            if shared >= needed * share:
                return True
        return False

    def _names_a_topic(self, terms: frozenset[str]) -> bool:
        return len(terms) > 1 and not terms <= self._everyday

    def _sum(self, terms: frozenset[str] | set[str]) -> float:
        return sum(map(self._weights.__getitem__, terms))
