"""Shortening a thread's text without losing a warning or showing a secret."""

from gitthreads.formats.sentences import is_warning, sentences, without_bold
from gitthreads.text import one_line

_STILL_TO_DO = ("REMAINING", "TODO", "NEXT")
# A sentence that runs on for longer is a pasted log, whatever words it holds.
_LONGEST_WARNING = 700


def excerpt(text: str, limit: int) -> str:
    """One masked line: the first sentences that fit, and any later one that warns, whole."""
    line = one_line(text)
    if len(line) <= limit:
        return line
    kept: list[str] = []
    used = 0
    for sentence in sentences(line):
        in_order = "…" not in kept
        wanted = is_warning(sentence) or any(word in sentence for word in _STILL_TO_DO)
        wanted &= len(sentence) <= _LONGEST_WARNING and used < limit + _LONGEST_WARNING
        if wanted or (in_order and used + len(sentence) <= limit):
            kept.append(sentence)
        elif in_order and used < limit // 2:
            kept += [one_line(sentence, limit - used).removesuffix("…"), "…"]
        elif kept[-1] != "…":
            kept.append("…")
        used = sum(map(len, kept)) + len(kept)
    return " ".join(kept)


def gist(markdown: str, limit: int) -> str:
    """Markdown as one line, without heading, quote, bold or table-rule marks."""
    lines = (without_bold(line.strip().lstrip("#> ")) for line in markdown.split("\n"))
    return excerpt(" ".join(line for line in lines if line.strip("|-: `~")), limit)
