"""Reading one thread for a question: the pieces that match, and what to say in their place."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import groupby

from gitthreads.knowledge.selecting import resolution_of, standing
from gitthreads.knowledge.statement import Statement, replacements
from gitthreads.recall.quotable import Quotable, label_of
from gitthreads.recall.ranking.rank import Ranking
from gitthreads.text import bare_words

# A longer passage is read by paragraph, bullet and table row. A colon joins two.
_WHOLE_CHARACTERS = 400
_PIECE_BREAK = r"(?<![:\n])(?:\n\s*\n|\n(?= ?(?:[-*+|]|\d+\.) ))"
_SENTENCES = r"(?s).{150,600}?(?:[.;]\s|。)|.{1,600}(?:\s|$)|.{1,600}"
_MARKED_TERMS = 8
_EVERYDAY = 0.4
_IN_TITLE = 1.5
# A long question needs no more weight than this.
_PLENTY = 4.0
# Of an entry, or in the name of a section typed by hand.
_WEIGHTY_KINDS = ("constraint", "decision", "resolution", "dead-end", "non-goal", "verdict")


class Piece:
    """A statement, or part of a long one. `words` is what `QuestionTerms.read` gives for it."""

    def __init__(self, line: Statement, words: list[str]) -> None:
        self.line = line
        self.is_weighty = is_weighty(line)
        self.words = words
        self.terms = set(words) - {""}


class Reading:
    """Of a thread longer than `characters`, only the start, the end and what stands are read."""

    def __init__(self, ranking: Ranking, file: int, characters: int) -> None:
        self.file = file
        self._ranking = ranking
        self.thread = thread = Quotable(ranking.text.index, file)
        self.title = thread.title
        wholes = [one for one in thread.lines if not one.is_bookkeeping]
        self.characters = sum(len(one.text) for one in wholes)
        if self.characters > characters:
            first = [
                one for one in wholes if one.kind == "resolution" or "context" in one.attributes
            ]
            wholes = _within([*first, *wholes[:2], *self.standing, *reversed(wholes)], characters)
        lines = [one._replace(text=text) for one in wholes for text in pieces_of(one)]
        self.title_words, name, *read = ranking.question.read(
            [self.title, f"{thread.names} {thread.tags}", *(line.text for line in lines)]
        )
        self.name_terms = set(name) - {""}
        self.pieces = [Piece(*each) for each in zip(lines, read, strict=True) if any(each[1])]
        self.nearest: Statement | None = None  # in meaning

    @property
    def terms(self) -> set[str]:
        return self.name_terms.union(*(piece.terms for piece in self.pieces))

    @cached_property
    def standing(self) -> list[Statement]:
        """What holds today, the weightiest first."""
        statements = self.thread.statements
        if (first := self.thread.first) and not first.stands:  # its heading says so
            return [first]
        constraints = standing(statements, "constraint", newest_first=True)
        ending = [*filter(None, [resolution_of(statements)]), *standing(statements, "verdict")[:1]]
        return [
            *(one for one in constraints if one.entry),
            *ending,
            *(one for one in constraints if not one.entry),
            *standing(statements, "decision", newest_first=True),
            *standing(statements, "dead-end", newest_first=True),
        ]

    def matches(self, count: int) -> list[Statement]:
        """The best. What is corrected gives way to its correction; a question brings its answer."""
        ranked = sorted(self.pieces, key=self._score, reverse=True)
        best = [
            one.line
            for one in ranked[: count * 3]
            if self._score(one) >= self._score(ranked[0]) / 2
        ]
        found: list[Statement] = []
        for line in filter(None, [self.nearest, *best]):
            if len(found) >= count:
                break
            is_replaced = line.state in ("corrected", "answered")
            later = replacements(line, self.thread.statements) if is_replaced else []
            told = later if line.state == "corrected" else [line, *later]
            if line.kind == "resolution" and (ending := resolution_of(self.thread.statements)):
                told.insert(0, ending)
            for one in told:
                if not any(is_same(one, other) for other in found):
                    found.append(one)
        return found

    def others(self, matches: list[Statement]) -> list[Statement]:
        """What stands in the thread, apart from these.

        Typed text has no newest, so of each kind the nearest to the question comes first.
        """
        lines = [line for line in self.standing if not any(is_same(line, m) for m in matches)]
        scores = {piece.line.id: self._score(piece) for piece in self.pieces}
        runs = groupby(lines, lambda line: (line.entry, line.kind))
        return [
            line for _, run in runs for line in sorted(run, key=lambda one: -scores.get(one.id, 0))
        ]

    def coverage(self) -> float:
        """The share of the question's weight that the title and one piece have. It may pass 1."""
        ranking, named = self._ranking, self.name_terms

        def weight(terms: Iterable[str]) -> float:
            topics = ranking.question.topics
            return sum(ranking.rarity(t) * (1 if t in topics else _EVERYDAY) for t in terms)

        most = max((weight(piece.terms - named) for piece in self.pieces), default=0)
        return (weight(named) * _IN_TITLE + most) / min(weight(ranking.question.terms), _PLENTY)

    def patterns(self) -> list[re.Pattern[str]]:
        """For the rarest terms that the thread has, what finds them in folded text."""
        rarest = sorted(self.terms, key=lambda term: (-self._ranking.rarity(term), term))
        return [self._ranking.question.pattern(term) for term in rarest[:_MARKED_TERMS]]

    def opening(self) -> list[Statement]:
        """Something to say about a thread in which nothing stands and only the title matches."""
        lines = [one for one in self.thread.lines if one.stands and not one.is_bookkeeping]
        context = [one for one in lines if "context" in one.attributes]
        return (
            context[:1]
            or [one for one in self.thread.lines[:1] if one.origin]
            or [one for one in lines if one.entry][-1:]
        )

    def _score(self, piece: Piece) -> float:
        # A term that the title lacks tells the reader more, and a long piece has terms by chance.
        rarity = self._ranking.rarity
        score = sum(rarity(t) * (0.7 if t in self.name_terms else 1) for t in piece.terms)
        score *= 1.25 if piece.is_weighty else 1
        return score / (1 + min(len(piece.words), 300) / 600)


def is_weighty(line: Statement) -> bool:
    label = label_of(line).lower()
    return any(kind in label for kind in _WEIGHTY_KINDS)


def is_same(line: Statement, other: Statement) -> bool:
    """Whether one is the other, a piece of it, or says the same."""
    if line.entry and other.entry:
        return line.entry == other.entry and (line.text in other.text or other.text in line.text)
    first, second = bare_words(line.text), bare_words(other.text)
    return first in second or second in first


def pieces_of(statement: Statement) -> list[str]:
    # The text of a typed item has only the start of a block of code.
    has_code = "```" in statement.markdown or "~~~" in statement.markdown
    text = statement.markdown if has_code and statement.kind == "note" else statement.text
    if len(text) <= _WHOLE_CHARACTERS:
        return [text]
    if statement.origin:  # it is on one line, and so long that it would have terms by chance
        return [piece.strip() for piece in re.findall(_SENTENCES, text)]
    return [piece.strip().removeprefix("- ") for piece in re.split(_PIECE_BREAK, text)]


def _within(lines: list[Statement], characters: int) -> list[Statement]:
    kept = []
    for line in {(one.id, one.text): one for one in lines}.values():
        kept.append(
            line._replace(
                text=line.text[: characters // 2], markdown=line.markdown[: characters // 2]
            )
        )
        if (characters := characters - len(kept[-1].text)) < _WHOLE_CHARACTERS:
            break
    return kept
