"""The one frame around all that a hook tells an agent, and how long it may be."""

import json
import re

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation
from gitthreads.git.repository import Repository
from gitthreads.text import DATA_LABEL, printable

REPLY_BYTES = 8900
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


def counted(repository: Repository, event: Event, text: str) -> str:
    """The text, cut to fit a reply. Its length goes in the receipts."""
    while not fits(text):
        text = text[: len(text) * 9 // 10] + "…"
    Conversation(repository, event).receipt("characters", characters=len(text))
    return text


def fits(text: str) -> bool:
    return reply_size(text) <= REPLY_BYTES


def reply_size(text: str) -> int:
    """The bytes that the text takes in a reply, plus an allowance for the JSON around it."""
    return len(encoded(text)) + 150


def encoded(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"
