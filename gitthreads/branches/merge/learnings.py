"""Merging LEARNINGS.md: the blocks that `close --learn` adds as a set, and the rest as prose."""

from collections.abc import Hashable

from gitthreads.branches.merge.text import encode_merged
from gitthreads.branches.merge.three_way import Chooser, merge_order, numbered
from gitthreads.formats.encoding import decode
from gitthreads.formats.lines import Lines, conflict_error, is_conflict_marker
from gitthreads.threads.write.learnings import BEGIN, END, TITLE

# A block's lines, and those typed below it. The text above the first block has no block or key.
Part = tuple[list[str], list[str]]
_NO_PART: Part = ([], [])


def merge_learnings(base: bytes, ours: bytes, theirs: bytes, chooser: Chooser) -> bytes:
    sources = [decode(data, "") for data in (base, ours, theirs)]
    versions = [_parts(Lines(source).lines) for source in sources]
    # A file that both sides started may have our title on one side, and its own on the other.
    if not base and any(side[None][1] == [TITLE] for side in versions[1:]):
        versions[0][None] = ([], [TITLE])
    merged: list[str] = []
    for key in merge_order(*map(list, versions), keep={*versions[1], *versions[2]}):
        blocks, typed = zip(*(version.get(key, _NO_PART) for version in versions), strict=True)
        if blocks[0] or not (blocks[1] and blocks[2]):
            block = chooser.lines("a block of lessons", *blocks)
        else:  # both sides closed this thread, perhaps with different words
            block = _both(blocks[1], blocks[2])
        merged += [*([""] if block and merged else []), *block]
        merged += chooser.lines("the text typed by hand", *typed)
    return encode_merged(sources[0] if base else None, sources[1], sources[2], merged)


def lesson_keys(data: bytes, path: str) -> list[str]:
    """Raises FileError for a file that still has conflict markers."""
    lines = Lines(decode(data, path)).lines
    for number, line in enumerate(lines, 1):
        if is_conflict_marker(line):
            raise conflict_error(path, number)
    return [key for line in lines if line.startswith(BEGIN) for key in _keys(line)]


def _keys(line: str) -> tuple[str, ...]:
    return tuple(line.removeprefix(BEGIN).split()[:-1])


def _both(ours: list[str], theirs: list[str]) -> list[str]:
    same_words = " ".join(ours).split() == " ".join(theirs).split()
    return ours if same_words else [*min(ours, theirs), "", *max(ours, theirs)]


def _parts(lines: list[str]) -> dict[Hashable, Part]:
    parts: list[Part] = [([], [])]
    for line in lines:
        block, typed = parts[-1]
        if line.startswith(BEGIN):
            parts.append(([line], []))
        else:
            (block if block and block[-1].rstrip() != END else typed).append(line)
    for part in (part for pair in parts for part in pair):
        while part and not part[-1].strip():
            part.pop()
    keys = numbered(_keys(block[0]) for block, _ in parts[1:])
    return dict(zip([None, *keys], parts, strict=True))
