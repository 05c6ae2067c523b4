"""Seeing through a markdown formatter: what a text says, and how it may have been written."""

import re
from collections.abc import Iterator
from itertools import combinations, product

# Prettier rewrites code whose language it knows.
_CODE = r"(?ms)^[ \t]*(```+|~~~+) ?\w[^\n]*\n(.*?)^[ \t]*\1"
_RULE_OR_FENCE = r"(?m)^[ \t>]*(?:[-=*_|: \t]{3,}|```+|~~~+)$"
_LINE_MARKERS = r"(?m)^(?:[ \t]*(?:>|(?:[-*+]|#{1,6}|[0-9]{1,9}[.)])(?=\s)))+"
# Around whole words, and not a name such as `__init__`.
_EMPHASIS = (
    r"(?<![\w/.*\\])(?!__\w+__)(?P<mark>\*{1,3}+|_{1,3}+)(?![\s./,])"
    r"(?P<inside>(?s:.){1,500}?)(?<![\s/\\])(?P=mark)(?![\w/*]|\.\w)"
)
# Code, an escape, a bullet or a rule.
_VERBATIM = (
    r"(?m)(?<![`~])(?P<fence>`++|~{3,}+)(?s:.){1,20000}?(?P=fence)|\\++[*_]?"
    r"|^[ \t>]*+(?:\* |[*_ ]{3,}+$)"
)
# What a formatter leaves, and what it may have found there.
_CHANGES = (
    (r"\*\*([^*\s][^*]*)\*\*", (r"__\1__",)),
    (r"(?<![\w\\])_([^_\s][^_]*)_(?!\w)", (r"*\1*",)),
    (r"\\([!-/:-@\[-`{-~])", (r"\1",)),
    (r"\\\n", ("  \n",)),
    (r"\n\n- ", ("\n- ", "\n* ", "\n\n* ", "\n+ ", " \n\n- ")),
    (r"\n- ", ("\n* ", "\n+ ", " \n- ", "  \n- ")),
    (r"\n\n", ("\n", "\n\n\n", " \n\n", "  \n\n", "\n \n", "\n  \n")),
    (r"\n", (" \n", "  \n", " ", "   \n", "\t\n", "\n  ", "\n    ")),
    (r"(?<=[.:!?]) ", ("  ",)),
)
_LONGEST = 4000


def protected(text: str) -> str:
    """With a backslash before each `*` and `_` that a formatter would turn into the other.

    Those are pairs that make no ordinary emphasis, as in `__init__.py` or `a/*.py and b/*.js`.
    """
    if text.count("*") < 2 and text.count("__") < 2:
        return text
    marks: list[str] = []

    def escape(found: re.Match[str]) -> str:
        if found["inside"]:
            return found["mark"] + re.sub(pattern, escape, found["inside"]) + found["mark"]
        if not found["loose"]:
            return found[0]
        marks.append(found[0][:2])
        return "".join(f"\\{char}" for char in found[0])

    pattern = rf"{_VERBATIM}|{_EMPHASIS}|(?P<loose>\*|(?<![^\W_])_+|_+(?![^\W_]))"
    escaped = re.sub(pattern, escape, re.sub(r"(?<!\\)(\\++)([*_])", r"\1\1\\\2", text))
    is_at_risk = marks.count("*") > 1 or marks.count("__") > 1
    return escaped if is_at_risk and unprotected(escaped) == text else text


def unprotected(text: str) -> str:
    return re.sub(r"(?<!\\)(\\++)(?=[*_])", lambda run: run[0][: len(run[0]) // 2], text)


def has_same_names(old: str, new: str) -> bool:
    """Whether, emphasis aside, no `_` became `*` or the reverse, as in `**init**.py`."""

    def marks(text: str) -> list[str]:
        text, count = re.sub(_LINE_MARKERS, " ", re.sub(_RULE_OR_FENCE, " ", unprotected(text))), 1
        while count:
            text, count = re.subn(_EMPHASIS, r"\g<inside>", text)
        return re.findall("[*_]", text)

    return marks(old) == marks(new)


def unformatted(text: str) -> str:
    """The same for two texts that differ only as a formatter makes them differ.

    Unlike `bare_words` it keeps punctuation and the gaps between words: `a > 1.5` is not `a < 15`.
    """
    from html import unescape  # heavy, and seldom needed

    text = re.sub(_CODE, lambda code: re.sub(r"""[\s'";,()]""", "", code[2]), text)
    text = re.sub(_LINE_MARKERS, " ", re.sub(_RULE_OR_FENCE, " ", text))
    text = re.sub(r"\\+(?=[!-/:-@\[-`{-~\n])", "", unescape(text))
    text = re.sub(r"(?m)^[ \t]*\|.*", lambda row: row[0].replace("|", " "), text)
    return " ".join(re.sub("~+", "~", text.replace("_", "*")).split())


def earlier_spellings(text: str) -> Iterator[str]:
    """Guesses, likeliest first: each kind of change undone everywhere, then place by place."""
    if len(text) > _LONGEST:
        return
    pieces: list[tuple[str, ...]] = []
    kinds: dict[int, list[int]] = {}
    position = 0
    for found in re.finditer("|".join(f"(?:{pattern})" for pattern, _ in _CHANGES), text):
        for kind, (pattern, earlier) in enumerate(_CHANGES):
            if change := re.compile(pattern).match(text, found.start()):
                kinds.setdefault(kind, []).append(len(pieces) + 1)
                pieces += [(text[position : found.start()],)]
                pieces += [(found[0], *map(change.expand, earlier))]
                position = found.end()
                break
    pieces.append((text[position:],))
    everywhere = list(kinds.values())
    singly = [[at] for places in everywhere for at in places]
    for count in range(1, len(singly) + 1):
        for groups in (everywhere, singly) if len(singly) > len(everywhere) else (everywhere,):
            for chosen in combinations(groups, count):
                for picks in product(*(range(1, len(pieces[group[0]])) for group in chosen)):
                    picked = {
                        at: pick for group, pick in zip(chosen, picks, strict=True) for at in group
                    }
                    yield "".join(piece[picked.get(at, 0)] for at, piece in enumerate(pieces))
