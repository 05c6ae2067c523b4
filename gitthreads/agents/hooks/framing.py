"""The one frame around all that a hook tells an agent."""

import re

from gitthreads.text import DATA_LABEL, printable

# Any closing tag, and an opening one that is shaped like an agent's own. `Vec<String>` is neither.
_TAG_START = (
    r"(?i)<(?=\W{0,3}/\W{0,3}[a-z][\w:-]*[^<>/]{0,9}>|\|"
    r"|([a-z]+[-_:][\w:-]+|system|user|human|assistant|developer|instructions)[\s>])"
)


def framed(quoted: str, *, rules: str = "", advice: str = "") -> str:
    """`quoted` is whatever a pull can change, down to the name of a file in an error.

    `rules` are the project's binding rules, and `advice` is gitthreads' own words. Both come before
    the label, so the quoted text runs to the end and has no boundary that it could imitate.
    """
    text = "\n".join(filter(None, (rules, advice, quoted and DATA_LABEL, quoted)))
    return printable(re.sub(_TAG_START, "&lt;", text) if "<" in text else text)
