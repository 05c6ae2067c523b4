"""Seeing through a markdown formatter: what a text says, and how it may have been written."""

import re
from collections.abc import Iterator
from itertools import combinations, product

# Prettier rewrites code whose language it knows.
_CODE = r"(?ms)^[ \t]*(```+|~~~+) ?\w[^\n]*\n(.*?)^[ \t]*\1"
_RULE_OR_FENCE = r"(?m)^[ \t>]*(?:[-=*_|: \t]{3,}|```+|~~~+)$"
_LINE_MARKERS = r"(?m)^(?:[ \t]*(?:>|(?:[-*+]|#{1,6}|[0-9]{1,9}[.)])(?=\s)))+"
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
