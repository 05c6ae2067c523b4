"""The words that recall ranks by: those of search, with identifiers split, and stemmed."""

import re
import sqlite3
from collections.abc import Iterable

from gitthreads.index.words import BARRIER, indexed

TOKENIZER = "porter ascii"
# Porter knows only English. In other alphabets, the start of a word stands for its forms.
STEM_LETTERS = 5
# A capital that starts a part of `refreshToken` or `HTTPServer`.
_PART = re.compile(r"[A-Z](?:(?<=[a-z0-9].)|(?<=[A-Z].)(?=[a-z]{2}))")


def split_text(text: str) -> str:
    """The folded text with identifiers in parts, followed by those identifiers whole.

    So `hash_version` and `hashVersion` both give `hash version` and `hashversion`.
    """
    apart, count = _PART.subn(lambda capital: " " + capital[0], text)
    parts = indexed(apart)
    if not count and "_" not in text:
        return parts
    seen = set(parts.split())
    whole = indexed(text.replace("_", "")).split()
    return parts + BARRIER + " ".join([word for word in whole if word not in seen])


def is_cut_short(word: str) -> bool:
    return len(word) >= STEM_LETTERS and not word[0].isascii()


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
        self.stems.update((word, word[:STEM_LETTERS]) for word in new)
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
