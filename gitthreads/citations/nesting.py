"""How deeply each line is nested, in the languages where indentation decides that.

Depths are counted in blocks, so changing tabs to spaces or realigning arguments changes none.
"""

import os
import re

_PYTHON_LIKE = {"", ".py", ".pyi", ".pyw", ".pyx", ".bzl", ".star", ".gd", ".mojo"}
_YAML = {".yml", ".yaml"}
# In these, any line opens a block for those that are indented under it.
_OUTLINES = {".coffee", ".elm", ".fs", ".haml", ".hs", ".nim", ".pug", ".sass", ".slim", ".styl"}
_OPENS_A_BLOCK = (
    rb"(?:async|def|class|if|elif|while|for|with|except|match|case|func)[ (]|.*:\s*(?:#.*)?$"
)


def depths(path: str, rows: list[bytes]) -> list[int] | None:
    """One for each row that is not blank. None where indentation is only layout."""
    extension = os.path.splitext(path)[1].lower()
    is_python = extension in _PYTHON_LIKE
    if not (is_python or extension in _YAML or extension in _OUTLINES):
        return None
    found, quote = [], b""
    blocks: list[int] = []  # the indentation of each line that opened one
    for row in filter(bytes.strip, rows):
        text = row.lstrip()
        if quote or text.startswith(b"#") or (is_python and _closes_a_bracket(text)):
            found.append(0)  # a comment, a string's inside or a statement's end may stand anywhere
        else:
            indentation = len(row[: -len(text)].expandtabs())
            # A YAML list is inside its key, whether or not it is indented.
            indentation += extension in _YAML and text[:2].strip() == b"-"
            while blocks and blocks[-1] >= indentation:
                blocks.pop()
            found.append(len(blocks))
            if not is_python or re.match(_OPENS_A_BLOCK, text):
                blocks.append(indentation)
        if is_python and (quote or not text.startswith(b"#")):
            quote = _quote_left_open(text, quote)
    return found


def _closes_a_bracket(text: bytes) -> bool:
    if b")" not in text and b"]" not in text:
        return False
    code = re.sub(rb"\"[^\"]*\"|'[^']*'|#.*", b"", text)
    return code.count(b")") + code.count(b"]") > code.count(b"(") + code.count(b"[")


def _quote_left_open(text: bytes, quote: bytes) -> bytes:
    if b'"""' in text or b"'''" in text:
        for mark in re.findall(b"\"\"\"|'''", text):
            quote = b"" if mark == quote else quote or mark
    return quote
