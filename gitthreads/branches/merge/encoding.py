"""Saving merged lines with the encoding and line ends that the file had."""

from difflib import SequenceMatcher

from gitthreads.branches.merge.three_way import changed
from gitthreads.formats.encoding import Source
from gitthreads.formats.markdown.lines import Lines


def encode_merged(base: Source | None, ours: Source, theirs: Source, lines: list[str]) -> bytes:
    """If one side changed the encoding or line ends, keep its choice."""
    sources = (base or ours, ours, theirs if base else ours)
    by_encoding = {(source.encoding, source.bom): source for source in sources}
    chosen = by_encoding[changed(*((source.encoding, source.bom) for source in sources))]
    newline = changed(*(source.newline for source in sources))
    ends_line = changed(*(source.text.endswith(("\n", "\r")) for source in sources))
    if newline == ours.newline and 0 < ours.text.count("\r") != ours.text.count("\n") > 0:
        text = _spliced(ours, lines)
    else:
        text = newline.join(lines) + (newline if ends_line else "")
    return chosen.encode(text)


def _spliced(source: Source, lines: list[str]) -> str:
    """In a file of mixed line ends, each line that stays keeps its own."""

    old = Lines(source)
    for change, start, end, first, last in SequenceMatcher(None, old.lines, lines).get_opcodes():
        if change != "equal":
            old.replace(start, end, lines[first:last])
    return old.text()
