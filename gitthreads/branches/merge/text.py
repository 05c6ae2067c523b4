"""Merging three versions by lines, marking conflicts, and saving the lines that result."""

from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from gitthreads.branches.merge.three_way import Chooser, changed
from gitthreads.errors import FileError, GitError
from gitthreads.formats.encoding import Source, decode
from gitthreads.formats.lines import Lines
from gitthreads.git.merge_file import merge_file


class Merged(NamedTuple):
    """`conflict` says why `data` holds conflict markers, and is None for a clean merge.

    `remarks` are what the merge did that nobody would expect.
    """

    data: bytes
    conflict: str | None = None
    remarks: tuple[str, ...] = ()


class TextMerge:
    """Three versions as text, for merging by lines and for marking conflicts."""

    def __init__(self, stages: Sequence[bytes | None], marker_size: int = 7) -> None:
        self._versions = [data or b"" for data in stages]
        self._marker_size = marker_size

    def merge_with(self, attempt: Callable[[Chooser], bytes]) -> Merged:
        """Run the merge. If it conflicts, run it for each side and mark the differences."""
        for_us = attempt(chooser := Chooser("ours"))
        if not chooser.conflicts or (for_them := attempt(Chooser("theirs"))) == for_us:
            return Merged(for_us)
        cause = f"both sides changed {', '.join(dict.fromkeys(chooser.conflicts))}"
        return TextMerge((None, for_us, for_them), self._marker_size).conflict(cause)

    def by_lines(self) -> Merged:
        """git's line-based merge."""
        source, texts = self._as_utf_8()
        try:
            data, clean = merge_file(texts, f"--marker-size={self._marker_size}")
        except GitError as error:
            return self.side_by_side(error.message)
        data = source.encode(data.decode()) if source else data
        return Merged(data, None if clean else "both sides changed the same lines")

    def conflict(self, cause: str) -> Merged:
        """Markers where the sides differ, even if git would merge their lines."""
        _, ours, theirs = self._versions
        for text in (self, TextMerge((None, ours, theirs), self._marker_size)):
            if (merged := text.by_lines()).conflict:
                return Merged(merged.data, cause)
        return self.side_by_side(cause)

    def side_by_side(self, cause: str) -> Merged:
        """One conflict that holds both files whole."""
        source, (_, ours, theirs) = self._as_utf_8()
        newline = b"\r\n" if b"\r\n" in ours else b"\n"
        opening, middle, closing = (mark * self._marker_size for mark in (b"<", b"=", b">"))
        parts = (opening + b" ours", ours, middle, theirs, closing + b" theirs")
        data = b"".join(part if part.endswith(b"\n") else part + newline for part in parts)
        return Merged(source.encode(data.decode()) if source else data, cause)

    def _as_utf_8(self) -> tuple[Source | None, list[bytes]]:
        """How to encode the result, and the versions in UTF-8: git treats UTF-16 as binary."""
        try:
            sources = [decode(data, "") for data in self._versions]
        except FileError:
            return None, self._versions
        if any(source.is_guess for source in sources):  # never re-encode on a guess
            return None, self._versions
        return sources[1], [source.text.encode() for source in sources]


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
    return chosen.encode(text, ours, theirs)


def _spliced(source: Source, lines: list[str]) -> str:
    """In a file of mixed line ends, each line that stays keeps its own."""
    old = Lines(source)
    for change, start, end, first, last in SequenceMatcher(None, old.lines, lines).get_opcodes():
        if change != "equal":
            old.replace(start, end, lines[first:last])
    return old.text()
