"""The words that recall ranks by: those of search, with identifiers split, and stemmed."""

import re
import sqlite3
from collections.abc import Callable, Iterable
from functools import cache

from gitthreads.index.words import BARRIER, indexed
from gitthreads.text import composed

TOKENIZER = "porter ascii"
# Porter knows only English. Another alphabet gets Snowball's stemmer for its commonest language.
_ALPHABETS = {
    "greek": "Ά-ώ",
    "russian": "Ѐ-џҐґ",
    "armenian": "Ա-Ֆա-և",
    "arabic": "\u0621-\u0652\u0671-\u06d3",
    "hindi": "\u0900-\u0963",
    "tamil": "\u0b82-\u0bd7",
}
# In an alphabet that has no stemmer, such as Georgian or Bengali, a word's start stands for it.
_UNSTEMMED = "\u05d0-\u05ea\u0980-\u0b7f\u0c00-\u0dff\u10a0-\u10ff\u1200-\u137f"
_STEM_LETTERS = 5
# Hebrew joins its particles to the next word. What is left has at least three letters.
_HEBREW = r"\b[ובהלמשכ]*([א-ת]{3,})\b"
_HEBREW_ENDING = r"(?<=[א-ת]{3})(?:ים|ות|ה)\b"
_AS_INNER_LETTERS = str.maketrans("ךםןףץ", "כמנפצ")
# Georgian's plural and cases, and the vowel that they replace.
_GEORGIAN_ENDING = r"(?<=[ა-ჰ]{3})(?:ებ|[აე])?(?:ისთვის|იდან|ის|ით|ში|ზე|ად|მა|[აეის])\b"
# So that the Russian stemmer knows most Ukrainian endings.
_AS_RUSSIAN = str.maketrans("\u0456\u0457\u0454", "\u0438\u0438\u0435")
# Stands for the dots of a version, which makes it one word.
DOT = "dot"
_VERSION = r"[vV\d](?<![^\W_].)(?:(?<=\d)\d*|\d+)(?:\.\d+)+"
# A capital that starts a part of `refreshToken` or `HTTPServer`, but not of `NaN`.
_PART = re.compile(r"[A-Z](?:(?<=[a-z].)(?=\w)|(?<=[0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")


def split_text(text: str) -> str:
    """The folded text with identifiers in parts, followed by those identifiers whole.

    So `hash_version` and `hashVersion` both give `hash version` and `hashversion`.
    A version is one word, and `v2.14.3` also gives `2.14`.
    """
    series: list[str] = []

    def as_one_word(version: re.Match[str]) -> str:
        numbers = version[0].lstrip("vV").split(".")
        if len(numbers) == 3:
            series.append(DOT.join(numbers[:2]))
        return DOT.join(numbers) + " "

    if "." in text:
        text = re.sub(_VERSION, as_one_word, text)
    text = text.replace("++", "++ ")  # C++17 is C++ too
    if not text.isascii():
        text = _with_stems(composed(text))
    apart, count = _PART.subn(lambda capital: " " + capital[0], text)
    parts = BARRIER.join([indexed(apart), *series])
    if not count and "_" not in text:
        return parts
    seen = set(parts.split())
    whole = indexed(text.replace("_", "")).split()
    return parts + BARRIER + " ".join([word for word in whole if word not in seen])


def _with_stems(text: str) -> str:
    """Before folding, which takes away marks that the endings have."""
    if not re.search("[\u0386-\u137f]", text):
        return text
    if re.search(f"[{_UNSTEMMED}]", text):
        text = re.sub(f"[\u0591-\u05bd\u05c1\u05c2]|{_GEORGIAN_ENDING}", "", text)
        text = re.sub(_HEBREW, r"\1", re.sub(_HEBREW_ENDING, "", text)).translate(_AS_INNER_LETTERS)
        text = re.sub(f"([{_UNSTEMMED}]{{{_STEM_LETTERS}}})[{_UNSTEMMED}]+", r"\1", text)
    for language, letters in _ALPHABETS.items():
        pieces = re.split(f"([{letters}]+)", text)
        if words := [word.lower().translate(_AS_RUSSIAN) for word in pieces[1::2]]:
            pieces[1::2] = [
                stem or word for stem, word in zip(snowball(language)(words), words, strict=True)
            ]
            text = "".join(pieces)
    return text


@cache
def snowball(language: str) -> Callable[[list[str]], list[str]]:
    import Stemmer as stemmers  # 5 ms, which English need not pay

    if language not in stemmers.algorithms():
        return list
    stem_words: Callable[[list[str]], list[str]] = stemmers.Stemmer(language).stemWords
    return stem_words


class Stemmer:
    """Asks SQLite, so that a stem here is the stem in the index."""

    def __init__(self) -> None:
        self.stems: dict[str, str] = {}
        self._database = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self._database.execute(f"CREATE VIRTUAL TABLE t USING fts5(text, tokenize='{TOKENIZER}')")
        self._database.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(t, instance)")

    def learn(self, words: Iterable[str]) -> None:
        new = set(words).difference(self.stems)
        english = [word for word in new if word[0].isascii()]
        self.stems.update((word, word) for word in new)
        if not english:
            return
        self._database.execute("BEGIN")
        self._database.execute("INSERT INTO t VALUES (?)", [" ".join(english)])
        # As bytes: Porter may cut a word inside a letter that is not ASCII.
        for at, stem in self._database.execute("SELECT offset, CAST(term AS BLOB) FROM stems"):
            self.stems[english[at]] = stem.decode(errors="ignore")
        self._database.execute("ROLLBACK")

    def __del__(self) -> None:
        self._database.close()
