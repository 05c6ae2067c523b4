"""What a markdown text says, apart from how it is laid out."""

import re

# Prettier rewrites code whose language it knows.
_CODE = r"(?ms)^[ \t]*(```+|~~~+) ?\w[^\n]*\n(.*?)^[ \t]*\1"
_RULE_OR_FENCE = r"(?m)^[ \t>]*(?:[-=*_|: \t]{3,}|```+|~~~+)$"
_LINE_MARKERS = r"(?m)^(?:[ \t]*(?:>|(?:[-*+]|#{1,6}|[0-9]{1,9}[.)])(?=\s)))+"


def unformatted(text: str) -> str:
    """The same for two texts that differ only as a formatter makes them differ.

    Unlike `bare_words` it keeps punctuation and the gaps between words: `a > 1.5` is not `a < 15`.
    """
    from html import unescape

    text = re.sub(_CODE, lambda code: re.sub(r"""[\s'";,()]""", "", code[2]), text)
    text = re.sub(_LINE_MARKERS, " ", re.sub(_RULE_OR_FENCE, " ", text))
    text = re.sub(r"\\+(?=[!-/:-@\[-`{-~\n])", "", unescape(text))
    text = re.sub(r"(?m)^[ \t]*\|.*", lambda row: row[0].replace("|", " "), text)
    return " ".join(re.sub("~+", "~", text.replace("_", "*")).split())
