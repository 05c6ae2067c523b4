"""Wrapping a labelled remark for a terminal."""

import re

from rich.cells import cell_len

# A command in backticks is one word, so that it can be copied. So is a path, however long.
_WORD = re.compile(r"( *)((?:`[^`]*`|[^ ])+)")


def wrap_remark(text: str, width: int, indent: int) -> str:
    """Break at spaces, for text that starts in column `indent` and carries on there."""
    lines = []
    for number, paragraph in enumerate(text.split("\n")):
        line, margin = "", 0 if number else indent
        for gap, word in _WORD.findall(paragraph):
            if line and margin + cell_len(line + gap + word) > width:
                lines.append(line)
                line, gap, margin = " " * indent, "", 0
            line += gap + word
        lines.append(line)
    return "\n".join(lines)
