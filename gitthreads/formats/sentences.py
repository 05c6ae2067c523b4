"""Splitting prose into sentences, and telling which of them warn."""

import re

_WARNINGS = (
    *("do not", "don't", "don’t", "never", "must", "avoid", "unless", "only if", "only when"),
    *("warning", "careful", "not until", "不要", "禁止"),
)


def sentences(line: str) -> list[str]:
    for stop in "。！？":
        line = line.replace(stop, stop + "\n")
    return [part for part in re.split(r"(?<=[^\d.][.!?]) (?![a-z])|\n", line) if part]


def is_warning(text: str) -> bool:
    return any(map(text.lower().__contains__, _WARNINGS))


def without_bold(text: str) -> str:
    """The same two stars in code, a glob or a power are text."""
    if "**" not in text:
        return text
    return re.sub(r"(`[^`]*`|/\*\*/|\*\*/\*|[0-9]\*\*[0-9])|\*\*", r"\1", text)
