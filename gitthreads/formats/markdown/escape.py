"""Putting users' text into the markdown that gitthreads generates."""

import re

from gitthreads.text import one_line

_CODE_OR_URL = r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|https?://[^\s<`]+"
_MENTION = r"(?<![\w`])@[\w/-]+(?![\w/`-])"
_PROSE_MARKUP = r"[\\`*<\[~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])"
_ALL_MARKUP = r"[\\`*_\[\]<>|&~$]|^[-+#=]"


def escape_markdown(text: str, *, prose: bool = False) -> str:
    """One line of markdown that shows as written, and mentions nobody on GitHub.

    It is safe in a table cell and at the start of a line. With `prose`, it is for the middle of a
    paragraph instead, and the text's own code spans and URLs are kept.
    """

    def escape(found: re.Match[str]) -> str:
        if found["mention"]:
            return f"`{found[0]}`"
        if found[0] == "@":
            return "@\u200b"  # next to a backtick, where a code span would not parse
        return f"\\{found[0]}" if found["markup"] else found[0]

    kept = f"{_CODE_OR_URL}|" if prose else ""
    markup = _PROSE_MARKUP if prose else _ALL_MARKUP
    pattern = rf"{kept}(?P<mention>{_MENTION})|(?<!\w)@(?=\w)|(?P<markup>{markup})"
    line = re.sub(pattern, escape, one_line(text))
    return line if prose else re.sub(r"^(\d+)([.)])", r"\1\\\2", line)  # not a numbered list
