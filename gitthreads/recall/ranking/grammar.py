"""Taking the grammar of other languages out of a question. `vocabulary` has that of English."""

import os
import re
import sys
from functools import cache
from importlib.machinery import PathFinder
from itertools import groupby

from gitthreads.recall.ranking.vocabulary import EVERYDAY_WORDS, STOP_WORDS
from gitthreads.text import composed

# No other language uses these.
_ENGLISH = frozenset({"the", "and", "with", "this", "that", "it", "why", "what", "how", "should"})
# Of two that fit a text as well, the earlier is taken.
_LATIN = """
    german spanish french portuguese italian dutch polish turkish swedish danish norwegian finnish
    czech slovak hungarian romanian catalan indonesian vietnamese
"""
_OTHER_ALPHABETS = "arabic bulgarian greek hebrew hindi korean persian russian ukrainian"
_WORD = r"""[^\s!-/:-@\[-^`{-~¿¡«»„“”’،؟।]+"""
_HIRAGANA = "[ぁ-ゖ]+"
# Some lists lack "must", "can" and their like.
_UNLISTED = {
    "german": "bitte darf darfst dürfen müssen sollen sollten warum",
    "hebrew": "צריך אפשר אסור",
}
_CHINESE_MODALS = "要能会會应應該须須需必没沒什為"
_GAP = " , "


def without_grammar(text: str) -> tuple[str, str | None]:
    """The rest of the text, and its language if that has the Latin alphabet and is not English.

    A text that is nothing but grammar is kept, since the lists have some nouns too.
    """
    if _is_plainly_english(text):
        return text, None
    text = composed(text)
    words = set(re.findall(_WORD, text.lower()))
    language = _latin_language(words)
    grammar = _grammar_among(words, language)
    rest = text
    if grammar:
        rest = re.sub(_WORD, lambda word: " the " if word[0].lower() in grammar else word[0], text)
    if max(text, default="") >= "ぁ":
        rest = _without_unspaced_grammar(rest)
    has_topic = any(word not in STOP_WORDS for word in re.findall(r"\w+", rest))
    return rest if has_topic else text, language


def _is_plainly_english(text: str) -> bool:
    """Reading the lists takes 3 ms."""
    words = set(text.lower().split())
    known = (words & STOP_WORDS) | words.intersection(EVERYDAY_WORDS)
    return text.isascii() and (bool(words & _ENGLISH) or 2 * len(known) > len(words))


def _latin_language(words: set[str]) -> str | None:
    """Only the likeliest counts, and only by two words: `die` and `war` are English too."""
    if len(words) < 3:
        return None
    language = max(_LATIN.split(), key=lambda name: len(words.intersection(_listed(name))))
    english, own = words & STOP_WORDS, words.intersection(_listed(language))
    is_clear = len((own - english).difference(EVERYDAY_WORDS)) > max(len(english - own), 1)
    return language if is_clear else None


def _grammar_among(words: set[str], language: str | None) -> set[str]:
    grammar = words.intersection(_listed(language)) if language else set()
    if others := {word for word in words if word[0] >= "Ͱ"}:
        for name in _OTHER_ALPHABETS.split():
            grammar |= others.intersection(_listed(name))
    return grammar


def _without_unspaced_grammar(text: str) -> str:
    text, is_japanese = re.subn(_HIRAGANA, _GAP, text)  # it writes endings and particles so
    if is_japanese:
        return text
    # One such character is as often a part of a longer word, but two together are grammar.
    grammar = {*_listed("chinese"), *_CHINESE_MODALS} - {"上"}  # 上下文 is "context"
    runs = ("".join(run) for _, run in groupby(text, grammar.__contains__))
    return "".join(_GAP if run[1:] and run[0] in grammar else run for run in runs)


@cache
def _listed(language: str) -> list[str]:
    with open(os.path.join(_folder(), f"{language}.txt"), encoding="utf-8-sig") as file:
        text = file.read().replace('"', "").replace(",", "")  # the Hebrew list has these
    return text.splitlines() + _UNLISTED.get(language, "").split()


@cache
def _folder() -> str:
    """The lists of the package stop-words. To import it takes 40 ms, half of a hook's time."""
    package = PathFinder.find_spec("stop_words", sys.path)
    if not (package and package.origin):
        raise ModuleNotFoundError("No module named 'stop_words'")
    return os.path.join(os.path.dirname(package.origin), "stop-words")
