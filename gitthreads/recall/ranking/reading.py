"""Reading one thread for a question: the pieces that match, and what to say in their place."""

from __future__ import annotations

import re
from itertools import groupby

from gitthreads.recall.ranking.rank import Ranking
from gitthreads.text import bare_words

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gitthreads.model import Summary
    from gitthreads.recall.index.record import Line

# A longer passage is read by paragraph, bullet and table row. A colon joins two.
_WHOLE_CHARACTERS = 400
_PIECE_BREAK = r"(?<![:\n])(?:\n\s*\n|\n(?= ?(?:[-*+|]|\d+\.) ))"
_MARKED_TERMS = 8
# Of an entry, or in the name of a section typed by hand.
_WEIGHTY_KINDS = ("constraint", "decision", "resolution", "dead-end", "non-goal", "verdict")


class Piece:
    """An entry, or part of a long passage. `words` is what `Question.read` gives for it."""

    def __init__(self, line: Line, words: list[str]) -> None:
        self.line = line
        self.is_weighty = any(kind in line[1].lower() for kind in _WEIGHTY_KINDS)
        self.words = words
        self.terms = set(words) - {""}


class Reading:
    """Of a thread longer than `characters`, only the start, the end and what stands are read."""

    def __init__(self, ranking: Ranking, key: int, characters: int | None = None) -> None:
        self.key = key
        self._ranking = ranking
        content = ranking.index.content(key)
        if content[1]["has_secret"]:
            content = _masked(content)
        (names, tags, passages), self._facts = content
        self.id, self.title, self.status, self.date = self._facts["about"]
        self.created: str | None = self._facts["created"]
        self.standing: list[Line] = self._facts["standing"]
        # A field that repeats the thread's name is nothing to quote.
        wholes = [self._line(n, text) for n, text in passages if n or text not in names]
        wholes = [line for line in wholes if line[1] != "bookkeeping"]
        wholes += [line for line in self.standing if line[0] is None and line not in wholes]
        if characters and sum(len(line[3]) for line in wholes) > characters:
            wholes = _within([*wholes[:2], *self.standing, *reversed(wholes)], characters)
        lines = [(*line[:3], text) for line in wholes for text in _pieces(line[3])]
        self.title_words, name, *read = ranking.question.read(
            [self.title, f"{names} {tags}", *(line[3] for line in lines)]
        )
        self.name_terms = set(name) - {""}
        self.pieces = [Piece(*each) for each in zip(lines, read, strict=True) if any(each[1])]

    def matches(self, count: int) -> list[Line]:
        """The lines that match best. A corrected entry gives way to its correction, and an
        answered question brings its answer."""
        ranked = sorted(self.pieces, key=self._score, reverse=True)
        found: list[Line] = []
        for piece in ranked[: count * 3]:
            if len(found) >= count or self._score(piece) < self._score(ranked[0]) / 2:
                break
            number = piece.line[0]
            corrections = self._facts["entries"][number][1] if number else []
            for line in corrections or [piece.line, *self._facts["answers"].get(number, ())]:
                if not any(is_same(line, other) for other in found):
                    found.append(line)
        return found

    def others(self, matches: list[Line]) -> list[Line]:
        """What stands in the thread, apart from these.

        Typed text has no newest, so of each kind the nearest to the question comes first.
        """
        lines = [line for line in self.standing if not any(is_same(line, m) for m in matches)]
        scores = {piece.line: self._score(piece) for piece in self.pieces if not piece.line[0]}
        runs = groupby(lines, lambda line: line[:2])
        return [
            line for _, run in runs for line in sorted(run, key=lambda one: -scores.get(one, 0))
        ]

    def dispute(self, line: Line) -> str:
        """Empty, or a space and the mark of an entry that another contradicts."""
        return " [disputed]" if line[0] in self._facts["disputed"] else ""

    def summary(self) -> Summary:
        from dataclasses import replace

        summary = self._ranking.index.summary(self.key)
        return replace(summary, title=self.title) if self._facts["has_secret"] else summary

    def patterns(self) -> list[re.Pattern[str]]:
        """For the rarest terms that the thread has, what finds them in folded text."""
        terms = self.name_terms.union(*(piece.terms for piece in self.pieces))
        rarest = sorted(terms, key=lambda term: (-self._ranking.rarity(term), term))[:_MARKED_TERMS]
        return [self._ranking.question.pattern(term) for term in rarest]

    def corrected_by(self, line: Line) -> list[int]:
        """The numbers of the entries that this line replaces."""
        entries = self._facts["entries"].items()
        return [number for number, (_, later) in entries if any(line[0] == e[0] for e in later)]

    def opening(self) -> list[Line]:
        """Something to say about a thread in which nothing stands and only the title matches."""
        places, entries = self._facts["places"], self._facts["entries"]
        lines = [line for line, corrections in entries.values() if not corrections]
        lines = [line for line in lines if line[1] != "bookkeeping"][-1:]
        texts = [text for text, name in places.items() if text and name == "context"]
        replaced = {line[3] for line, corrections in entries.values() if corrections}
        return [(None, "context", None, text) for text in texts if text not in replaced] or lines

    def _score(self, piece: Piece) -> float:
        # A term that the title lacks tells the reader more, and a long piece has terms by chance.
        rarity = self._ranking.rarity
        score = sum(rarity(t) * (0.7 if t in self.name_terms else 1) for t in piece.terms)
        score *= 1.25 if piece.is_weighty else 1
        return score / (1 + min(len(piece.words), 300) / 600)

    def _line(self, number: int | None, text: str) -> Line:
        if number:
            line: Line = self._facts["entries"][number][0]
            return line
        held = (line for line in self.standing if line[3] == text)
        return next(held, (None, self._facts["places"].get(text, "text"), None, text))


def is_same(line: Line, other: Line) -> bool:
    """Whether one is the other, or a piece of it."""
    if line[0] or other[0]:
        return line[0] == other[0] and (line[3] in other[3] or other[3] in line[3])
    # What stands in typed text has lost its markup, and may have gained its heading.
    whole = bare_words(line[3]), bare_words(other[3])
    tails = (bare_words(one[3].partition(": ")[2]) for one in (other, line))
    if whole[0] in whole[1] or whole[1] in whole[0]:
        return True
    return any(len(tail) > 20 and tail in text for tail, text in zip(tails, whole, strict=True))


def _masked(value: Any) -> Any:
    from gitthreads.secrets import mask

    if isinstance(value, dict):
        return {_masked(key): _masked(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_masked, value))
    return mask(value) if isinstance(value, str) else value


def _pieces(text: str) -> list[str]:
    if len(text) <= _WHOLE_CHARACTERS:
        return [text]
    return [piece.strip().removeprefix("- ") for piece in re.split(_PIECE_BREAK, text)]


def _within(lines: list[Line], characters: int) -> list[Line]:
    kept = []
    for line in dict.fromkeys(lines):
        kept.append((*line[:3], line[3][: characters // 2]))
        if (characters := characters - len(kept[-1][3])) < _WHOLE_CHARACTERS:
            break
    return kept
