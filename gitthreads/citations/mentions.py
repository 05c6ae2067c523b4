"""What in a text may be a path. Only the repository can tell which of them are."""

import os
import re
from collections.abc import Iterator

from gitthreads.git.repository import Repository
from gitthreads.knowledge.statement import Reference
from gitthreads.store import paths

_DOT_IN_WORD = re.compile(r"\.\w")
_PLACE = r"([^:#?]+)(?:(?::L?|#L)([0-9]{1,9})(?:[-–]L?([0-9]{1,9}))?)?"
_LETTER = r"[^\s`\"'<>|,;=*!{}()\[\]—“”‘’«»…，。、；：（）「」]+"
# Web frameworks name files `[slug]`, `[[...all]]` and `(group)`.
_BRACKETED = r"(?:\[\[?[^\s/\[\]]{1,60}\]\]?|\([^\s/()]{1,60}\))"
_WORD = (
    rf"(?:{_LETTER}|(?<=/){_BRACKETED}(?:[.-]?{_BRACKETED})*|{_BRACKETED}(?=/)"
    r"|\[[\w.]{1,60}\](?=\.[a-z]))++(?:(?<=/)[{<\[(])?"
)
# Chinese, Japanese, Korean and Thai put no space round a path, and may be part of one too.
_UNSPACED = "\u0e00-\u0eff\u2e80-\ud7af\uf900-\uffef"
_IN_UNSPACED_TEXT = (
    rf"[^{_UNSPACED}/]{{1,99}}+/[^.{_UNSPACED}]{{0,200}}+[{_UNSPACED}][^.]{{0,99}}+"
    r"\.[A-Za-z][A-Za-z0-9]*(?::[0-9-]+)?"
    rf"|[^{_UNSPACED}]{{3,}}"
)
# Spaces can be part of a path only where something marks its ends.
_DELIMITED = r"`([^`\n]{1,300})`|\]\(<([^<>\n]{1,300})>\)"
# `src/**/*.py`, `src/{a,b}.py` and `src/<name>.py` cite nothing, and nor do their pieces.
_RUN = r"(?a)(?:[\w./*?-]|\\[*_]|\{[^\s{}]*\}|<[\w-]+>)+"
_WILDCARD = r"/\\?[*{<]|\*/|[*?}>]\.[a-z]|\w\*\w"
_EMPHASIZED = r"(\*+)\w[^*]*\1\.?"
_FILE_NAME = r".*\.[A-Za-z]\w{0,15}|[A-Z]\w+file|LICENSE|CODEOWNERS"
_GITHUB_FILE = r"https://github\.com/([^/]+/[^/]+)/(?:blob|tree)/[^/]+/(.+)"
_NOT_FILES = ("e.g", "i.e", "a.m", "p.m", "vs", "and/or", "n/a", "w/", "w/o", "i/o")
_LONGEST = 300


def may_hold_a_path(text: str) -> bool:
    # One pattern for all of these is much slower, and every thread is asked.
    has_clue = "/" in text or "file" in text or "LICENSE" in text or "CODEOWNERS" in text
    return has_clue or _DOT_IN_WORD.search(text) is not None


def find_mentions(repository: Repository, text: str, folder: str = "") -> list[Reference]:
    """Each possible path once. A relative link counts from `folder`."""
    if not may_hold_a_path(text):
        return []
    found = (_reference(repository, word, folder) for word in dict.fromkeys(_candidates(text)))
    return list(dict.fromkeys(filter(None, found)))


def _candidates(text: str) -> Iterator[str]:
    if any(sign in text for sign in "*?{<"):
        text = re.sub(_RUN, _unless_a_pattern, text)
    for quoted, linked in re.findall(_DELIMITED, text):
        yield quoted or linked
    for word in re.findall(_WORD, re.sub(r"\\([_\[\]()])", r"\1", text)):
        if word[-1] in "{<[(":  # as in `src/<name>.py`, which is not about the folder
            continue
        if "." in word or "/" in word or word[0].isupper():
            yield word
            if not word.isascii() and re.search(f"[{_UNSPACED}]", word):
                yield from _in_unspaced_text(word)
            elif word[0] == "_" == word.rstrip(".:")[-1]:  # emphasis
                yield word.rstrip(".:").strip("_")


def _unless_a_pattern(run: re.Match[str]) -> str:
    return " " if re.search(_WILDCARD, run[0]) and not re.fullmatch(_EMPHASIZED, run[0]) else run[0]


def _in_unspaced_text(word: str) -> Iterator[str]:
    """Not the ends of a path that has such letters, as in `文档/a.md` or `src/配置`."""
    for found in re.finditer(_IN_UNSPACED_TEXT, word):
        is_head = found[0].endswith("/") and (not found.start() or "/" in word[found.end() :])
        if not is_head and not found[0].startswith("/"):
            yield found[0]


def _reference(repository: Repository, word: str, folder: str) -> Reference | None:
    if len(word) > _LONGEST or not word.isprintable():
        return None
    if "://" in word:
        link = re.fullmatch(_GITHUB_FILE, word)
        if not link or not _is_a_remote(repository, link[1]):
            return None
        word = link[2]
    place = re.match(_PLACE, word.removeprefix("@"))
    if not place:
        return None
    # The main worktree's root, since all the worktrees share what is found.
    name = place[1].rstrip(". ").removeprefix(repository.common_dir.removesuffix(".git"))
    if "%" in name:
        from urllib.parse import unquote  # heavy, and seldom needed

        name = unquote(name)
    if name.startswith("../"):
        name = os.path.normpath(f"{folder}/{name}") + "/" * name.endswith("/")
    name = name.removeprefix("./").removeprefix("/")
    if not _could_be_code(name):
        return None
    first, last = int(place[2] or 0), int(place[3] or 0)
    return Reference(name, (first, max(first, last)) if first else None)


def _could_be_code(name: str) -> bool:
    is_file = re.fullmatch(_FILE_NAME, name) is not None
    parts = name.removesuffix("/").split("/")
    return (
        (is_file or ("/" in name and " " not in name))
        and name.isprintable()
        and any(map(str.isalpha, name))
        and name.lower() not in _NOT_FILES
        and {"", ".", "..", ".git", "~"}.isdisjoint(parts)
        and not f"{name}/".startswith(tuple(f"{folder}/" for folder in paths.FOLDERS))
    )


def _is_a_remote(repository: Repository, slug: str) -> bool:
    """Read from the file, since this runs where no process may be started."""
    try:
        with open(f"{repository.common_dir}/config", encoding="utf-8", errors="replace") as file:
            return bool(re.search(rf"(?im)[:/]{re.escape(slug)}(?:\.git)?/?\s*$", file.read()))
    except OSError:
        return False
