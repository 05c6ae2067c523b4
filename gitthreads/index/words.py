"""What counts as a word, in a thread and in a query alike.

SQLite's tokenizers take a run of Chinese for one word, split Hindi at its vowels, and know only
Latin accents. So text is folded here, and FTS5 is left to split it at ASCII gaps.
"""

import re
from unicodedata import category, normalize

from gitthreads.text import composed

# A run of words, and whether the last may be the start of a longer one.
Spelling = tuple[tuple[str, ...], bool]

# Put on both sides of a character that is a word by itself, as in Chinese.
_EDGE = "\x1f"
_GAPS = f" \n{_EDGE}"
# A word that no text folds to, which keeps a phrase from matching across it.
BARRIER = " · "

_UNSPACED_SCRIPTS = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1100, 0x11FF),  # Hangul letters
    (0x1780, 0x17FF),  # Khmer
    (0x2E80, 0xA4CF),  # kana, Han, Yi
    (0xAC00, 0xD7FF),  # Hangul syllables
    (0xF900, 0xFAFF),  # more Han
    (0x20000, 0x3FFFF),
)
_IGNORED_MARKS = (
    (0x0300, 0x036F),  # Latin, Greek and Cyrillic accents
    (0x0591, 0x05C7),  # Hebrew points
    (0x0640, 0x0640),  # the Arabic tatweel
    (0x064B, 0x065F),  # Arabic vowels
    (0x0670, 0x0670),
    (0xFE00, 0xFE0F),  # variation selectors
    (0xE0100, 0xE01EF),
)
# Letters that Unicode does not decompose.
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe"}
_SHORTEST_PREFIX = 3
_PLURAL_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"), ("y", "ies"))


class _Folding(dict[int, str]):
    """A table for `str.translate` that computes each character on first use."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if char.isascii():
            folded = char.lower() if char.isalnum() or char == "\n" else " "
        else:
            is_syllable = 0xAC00 <= code <= 0xD7FF
            parts = char if is_syllable else normalize("NFKD", normalize("NFKD", char).casefold())
            folded = "".join(map(_fold_part, parts))
        self[code] = folded
        return folded


_FOLDING = _Folding()


def fold(text: str) -> str:
    """The words of the text, without case or accents, with only gaps between them."""
    text = composed(text)
    # Letters stand in for the signs of C++ and C#, one for one, so that no offset moves.
    if "++" in text:
        text = re.sub(r"(?a)\+\+(?<=\b[CcGg]..)", "ᐩᐩ", text)
    if "#" in text:
        text = re.sub(r"(?a)#(?<=\b[CcFf].)(?!\w)", "ǂ", text)
    return text.translate(_FOLDING)


def folded_lengths(text: str) -> list[int]:
    """How long each character of a composed text is once folded."""
    return [len(_FOLDING[ord(char)]) for char in text]


def indexed(text: str) -> str:
    """The text to give to FTS5."""
    folded = fold(text)
    if _EDGE not in folded:
        return folded
    # A space or a comma ends a run of characters; a line wrapped in the middle of one does not.
    return re.sub(f"{_EDGE}(?!\n *{_EDGE}[^가-힣])[ \n]+{_EDGE}", BARRIER, folded)


def is_unspaced(word: str) -> bool:
    """Whether a folded word is one character of a script that has no spaces, such as Chinese."""
    return len(word) == 1 and not word.isascii() and _among(ord(word), _UNSPACED_SCRIPTS)


def word_pattern(words: list[str], *, inside: bool) -> re.Pattern[str]:
    """Finds these words in folded text, the last by its start. `inside` a longer word too."""
    start = "" if inside else r"(?<!\S)"  # every gap is white space, which is quick to compile
    return re.compile(start + r"\s+".join(words) + r"\S*")


class Query:
    """Words that must all occur. Nothing in it is an operator, but quotes make a phrase."""

    def __init__(self, text: str) -> None:
        pieces = re.findall(r'["“]([^"“”]*)["”]|([^\s，、。]+)', text)
        found = ((tuple(indexed(phrase or word).split()), not phrase) for phrase, word in pieces)
        self._terms = [
            _spellings(words, loose) for words, loose in dict.fromkeys(found) if len(words) > 0
        ]

    def __bool__(self) -> bool:
        return bool(self._terms)

    def expressions(self) -> list[str]:
        """For MATCH: the threads with the words as typed, then any with only another form.

        They are ranked separately, or a rare plural would outrank the word itself.
        """
        if not self._terms:
            return []
        as_typed = _expression([spellings[:2] for spellings in self._terms])
        any_form = _expression(self._terms)
        return [as_typed] if any_form == as_typed else [as_typed, f"({any_form}) NOT ({as_typed})"]

    def patterns(self) -> list[re.Pattern[str]]:
        """For each term, a pattern that finds it in folded text."""
        barrier = BARRIER.strip()
        patterns = []
        for spellings in self._terms:
            choices = (
                f"[{_GAPS}]+".join(word for word in words if word != barrier)
                + (f"[^{_GAPS}]*" if prefix else f"(?![^{_GAPS}])")
                for words, prefix in spellings
            )
            patterns.append(re.compile(f"(?<![^{_GAPS}])(?:{'|'.join(choices)})"))
        return patterns


def _expression(terms: list[list[Spelling]]) -> str:
    """Folding has left no character that FTS5 could take for syntax."""
    groups = (
        " OR ".join(f'"{" ".join(words)}"{"*" * prefix}' for words, prefix in spellings)
        for spellings in terms
    )
    return " AND ".join(f"({group})" for group in groups)


def _spellings(words: tuple[str, ...], loose: bool) -> list[Spelling]:
    """The spellings that match a term: as typed, as a prefix, and singular or plural.

    The term as typed matches the first two, and so ranks above a longer word that starts with it.
    """
    *before, last = words
    number = words[0].removeprefix("v")
    if before and number.isdigit() and words[1].isdigit():  # a version, with its v or without
        return [
            ((start, *words[1:]), loose and not last.isdigit()) for start in (number, f"v{number}")
        ]
    if not loose or len(last) < _SHORTEST_PREFIX or last.isdigit():
        return [(words, False)]
    others = [
        last.removesuffix(ending) + other
        for ending, other in _PLURAL_ENDINGS
        if last.endswith(ending) and len(last) - len(ending) + len(other) >= _SHORTEST_PREFIX
    ]
    return [(words, False), (words, True), *(((*before, other), False) for other in others)]


def _fold_part(char: str) -> str:
    code, kind = ord(char), category(char)
    if char.isascii():
        return _FOLDING[code]
    if kind in ("Mn", "Lm") and _among(code, _IGNORED_MARKS):
        return ""
    if kind == "Cf" and char != "\u200b":  # a soft hyphen or a joiner stands inside a word
        return ""
    is_wordlike = kind[0] in "LMN" or kind == "Cn"  # Cn: newer than this Python's tables
    if kind == "So" or (is_wordlike and _among(code, _UNSPACED_SCRIPTS)):
        return _EDGE + char + _EDGE
    return _PLAIN_LETTERS.get(char, char) if is_wordlike else " "


def _among(code: int, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(first <= code <= last for first, last in ranges)
