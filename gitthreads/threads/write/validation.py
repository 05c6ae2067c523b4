"""Checking and normalising text before it is written."""

import re
from collections.abc import Iterable

from gitthreads.errors import UsageError
from gitthreads.formats import limits
from gitthreads.system.files import too_large


def clean_text(text: str, subject: str, *, required: bool = True) -> str:
    """The text as it will be stored: trimmed, with LF line ends."""
    try:
        size = len(text.encode())
    except UnicodeEncodeError:
        raise UsageError(
            f"{subject} is not valid UTF-8", hint="convert it, or pass it on standard input"
        ) from None
    if size > limits.ENTRY_BYTES:
        raise too_large(None, limits.ENTRY_BYTES, f"{subject} is")
    if "\r\n" in text:
        text = re.sub(r"(?<!\r)\r++\n", "\n", text)
    if required and not text.strip():
        raise UsageError(f"{subject} is empty", hint="give some text")
    return text.strip()


def clean_tags(tags: Iterable[str]) -> tuple[str, ...]:
    listed = [tags] if isinstance(tags, str) else tags
    return tuple(dict.fromkeys(clean_text(tag, "a tag") for tag in listed))
