"""Which of some ids and titles a REF matches. No I/O."""

import re
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
from unicodedata import category, east_asian_width

from gitthreads.store import paths

_KT_ID = r"kt[-_ ]?([0-9]{1,9})"


def is_kt_shaped(ref: str) -> bool:
    return bool(re.fullmatch(_KT_ID, paths.folded(ref.strip())))


def matches(ref: str, titles: Mapping[str, str], *, strict: bool) -> list[str]:
    """The paths that match best. A `strict` match, as for a write, splits no word or number."""
    wanted = paths.folded(ref.strip())
    found = next(filter(None, _by_rank(ref, wanted, titles, strict)), []) if wanted else []
    return sorted(found, key=paths.id_of)


def nearest(ref: str, titles: Mapping[str, str]) -> str | None:
    """The path whose id or title, or a run of words in either, is most like REF."""
    wanted = _words(ref[:100])
    runs: dict[str, str] = {}
    for path, title in titles.items():
        for words in (_words(paths.id_of(path)), _words(title[:200])):
            runs["-".join(words)] = path
            for at in range(len(words) - len(wanted) + 1):
                runs.setdefault("-".join(words[at : at + len(wanted)]), path)
    found = get_close_matches("-".join(wanted), runs, n=1, cutoff=0.7) if wanted else []
    return runs[found[0]] if found else with_words(ref, titles)


def with_words(text: str, titles: Mapping[str, str]) -> str | None:
    """The shortest id and title that has every word of the text, in any order, typos allowed."""
    named = {path: {*_words(paths.id_of(path)), *_words(titles[path][:200])} for path in titles}
    vocabulary = {word for words in named.values() for word in words if word.isalpha()}
    wanted = _words(text[:200])
    for word in wanted:
        if named:
            spellings = {word, *get_close_matches(word, vocabulary, n=20, cutoff=0.8)}
            spellings = spellings if word.isalpha() else {word}
            named = {path: words for path, words in named.items() if words & spellings}
    return min(named, key=lambda path: (len(named[path]), path)) if named and wanted else None


def _by_rank(ref: str, wanted: str, titles: Mapping[str, str], strict: bool) -> Iterator[list[str]]:
    yield [path for path in titles if ref in (path, paths.id_of(path))]
    numbered = re.fullmatch(_KT_ID, wanted)
    if numbered:  # KT-1 is KT-001, not the start of KT-100
        file = paths.path_of(paths.kt_id(int(numbered[1])), kt=True)
        yield [path for path in titles if path.endswith(file)]
    threads = [
        (path, paths.folded(paths.id_of(path)), paths.folded(title))
        for path, title in titles.items()
    ]

    def where(fits: Callable[[str, str], bool]) -> list[str]:
        return [path for path, name, title in threads if fits(name, title)]

    def starts(name: str) -> bool:
        return name.startswith(wanted) and not _splits_number(name, len(wanted))

    yield where(lambda name, _: name == wanted)
    if numbered and strict:
        moved = paths.folded(f"/{paths.kt_id(int(numbered[1]))}")
        yield where(lambda name, _: name.endswith(moved))
        return
    yield where(lambda _, title: title == wanted)
    begun = where(lambda name, _: starts(name))
    if (
        strict
        and len(begun) == 1
        and _splits_word(paths.folded(paths.id_of(begun[0])), len(wanted))
    ):
        # `api` starts `apiary`, but is a whole word of "Slow API".
        whole = where(lambda _, title: _holds(title, wanted, whole=True))
        begun += [] if begun[0] in whole else whole
    yield begun
    yield where(lambda _, title: _holds(title, wanted))
    yield where(lambda name, _: starts(name.rpartition("/")[2]))
    if not strict:
        yield where(lambda name, _: name.startswith(wanted))
    yield where(lambda name, _: _holds(name, "-".join(wanted.split())))
    if not strict:
        yield where(lambda _, title: wanted in title)
        yield where(lambda name, _: name.rpartition("/")[2].startswith(wanted))


def _holds(text: str, part: str, *, whole: bool = False) -> bool:
    """Whether `part` is in the text from the start of a word, and ends outside any number."""
    at = text.find(part)
    while at >= 0:
        end = at + len(part)
        if not (_splits_word(text, at) or (_splits_word if whole else _splits_number)(text, end)):
            return True
        at = text.find(part, at + 1)
    return False


def _splits_number(text: str, at: int) -> bool:
    before, after = text[max(at - 2, 0) : at], text[at : at + 2]
    return bool(re.search(r"\d(\0|[.,]\0|\0[.,])\d", f"{before}\0{after}"))


def _splits_word(text: str, at: int) -> bool:
    # Chinese and Japanese put no spaces between words.
    return _splits_number(text, at) or (
        0 < at < len(text)
        and all(
            category(char)[0] in "LMN" and east_asian_width(char) != "W"
            for char in text[at - 1 : at + 1]
        )
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", paths.folded(text))
