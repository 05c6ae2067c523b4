"""The terms of a question, a task or a pasted error, and where a text has them."""

from functools import cached_property
from itertools import pairwise
from os.path import commonprefix
from re import Pattern

from gitthreads.index.terms import DOT, Stemmer, snowball, split_text
from gitthreads.index.words import BARRIER, is_unspaced, word_pattern
from gitthreads.recall.ranking.grammar import without_grammar
from gitthreads.recall.ranking.vocabulary import EVERYDAY_WORDS, STOP_CHARACTERS, STOP_WORDS

_LONGEST_WORD = 80
_SHORTEST_ROOT = 4
_BREAK = BARRIER.strip()


class QuestionTerms:
    """`terms` has each stem once, in order, with a word that was typed for it.

    In a script without spaces a term is two neighbouring characters. A text with more than `limit`
    different words keeps those at its two ends, where people put what they are asking.
    """

    def __init__(self, text: str, limit: int = 3000) -> None:
        text, self._language = without_grammar(text)
        units = _units(split_text(text))
        words = [word for word in dict.fromkeys(units) if _is_topical(word)]
        if len(words) > limit:
            words = [word for word in words if word.replace(" ", "").isalpha()] or words
            last = dict.fromkeys(reversed(units))
            kept = set(words)
            words = words[: limit // 2] + [word for word in last if word in kept][: limit // 2]
        self._stemmer = Stemmer()
        self._stemmer.learn(words)
        stems = self._stemmer.stems
        self.terms = {stems[word]: word for word in words}
        # The index has English stems. In another language a term is also found by its own root.
        self._roots = dict(zip(self.terms, self._roots_of([*self.terms.values()]), strict=False))
        self._starts = {stem[:2] for stem in self.terms}
        self._has_lone_character = any(map(is_unspaced, self.terms))
        # Terms that stand side by side, as in `hash payload` or `hash_version`.
        self.pairs = {
            (stems[first], stems[second])
            for first, second in set(pairwise(units))
            if first in stems and second in stems and stems[first] != stems[second]
        }

    def __bool__(self) -> bool:
        return bool(self.terms)

    @cached_property
    def topics(self) -> set[str]:
        """The terms, without everyday words, plain numbers and single letters."""
        return {
            term
            for term in self.terms.keys() - self.among(EVERYDAY_WORDS)
            if not (term.replace(DOT, "", 1).isdigit() or (len(term) == 1 and term.isascii()))
        }

    def expression(self, term: str) -> str:
        """For MATCH. Folding has left no character that FTS5 could take for syntax."""
        start = self._root_start(term)
        return f'"{start}"*' if start else f'"{self.terms[term]}"'

    def pattern(self, term: str) -> Pattern[str]:
        """Finds the term's forms in folded text, closely enough to choose and mark an excerpt."""
        if term[0].isdigit() and DOT in term:
            return word_pattern(f"v?{term}".split(DOT), inside=False)
        start = self._root_start(term) or commonprefix([term, self.terms[term]])  # noqa: RUF071
        return word_pattern(start.split(), inside=len(start) > 3)

    def among(self, words: list[str]) -> set[str]:
        """The terms that are forms of these words."""
        near = [word for word in words if word[:2] in self._starts]
        self._stemmer.learn(near)
        return self.terms.keys() & map(self._stemmer.stems.get, near)

    def read(self, texts: list[str]) -> list[list[str]]:
        """For each text its words in order: a term where it has one, and otherwise ""."""
        units = [_units(split_text(text), lone=self._has_lone_character) for text in texts]
        near = [word for word in set().union(*units) if word[:2] in self._starts]
        self._stemmer.learn(near)
        stems = self._stemmer.stems
        terms = {w: stems[w] for w in near if stems[w] in self.terms and w not in STOP_WORDS}
        by_root = {root: term for term, root in self._roots.items() if self._root_start(term)}
        for word, root in zip(near, self._roots_of(near), strict=False):
            if root in by_root:
                terms.setdefault(word, by_root[root])
        return [[terms.get(word, "") for word in words] for words in units]

    def _roots_of(self, words: list[str]) -> list[str]:
        return snowball(self._language)(words) if self._language else []

    def _root_start(self, term: str) -> str:
        """What the term's forms start with, if that is long enough to tell them by."""
        start = commonprefix([term, self._roots.get(term, "")])  # noqa: RUF071 (words, not paths)
        return start if len(start) >= _SHORTEST_ROOT and term.isalpha() else ""


def _units(folded: str, *, lone: bool = False) -> list[str]:
    """The words, with each run of unspaced characters as overlapping pairs."""
    words = folded.split()
    if folded.replace(_BREAK, "").isascii():
        return words
    units, run = [], []
    for word in [*words, _BREAK]:
        if is_unspaced(word) and word not in STOP_CHARACTERS:
            run.append(word)
            continue
        if run:
            units += [" ".join(pair) for pair in pairwise(run)]
            units += run if lone or len(run) == 1 else []
            run = []
        units.append(word)
    return units


def _is_topical(word: str) -> bool:
    is_grammar = word in STOP_WORDS or word in STOP_CHARACTERS or word == _BREAK
    return not is_grammar and len(word) <= _LONGEST_WORD
