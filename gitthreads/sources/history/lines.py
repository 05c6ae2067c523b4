"""The lines that tell one change from another, and whether a text has them back."""

import re
from collections.abc import Iterable, Mapping
from zlib import crc32

from gitthreads.knowledge.patterns import utf8

# The length of each line, by its hash.
Lines = Mapping[int, int]

_SPACES = b" \t\r\f"
_SHORTEST_LINE = 10
# Any change may have these: imports, a bare return or error check, a version, and ruled lines.
_TRIVIAL = (
    r"(?:#\s*include|import|from \S+ import|use|using|package|require)\b"
    r"|(?:return|goto|break|exit|raise|throw|else)\W*\w*\W*$|if \W*(?:err|ret|rc)\b\W*\w*\W*$"
    r"|[\W\d_]*$|\W*(?:__)?version\W+[\d.]+\W*$"
)
_LEAST_CHARACTERS = 20
# So much is the same change, however much more it had.
_PLENTY_OF_CHARACTERS = 400


def removed_from(path: str) -> str:
    """The fact with the lines that a revert took out of each file of this name, which may move."""
    return utf8(f"removed:{path.rpartition('/')[2]}").decode()


def telling(lines: Iterable[str]) -> dict[int, int]:
    """Spacing does not count."""
    squeezed = {utf8(line).translate(None, _SPACES): line.strip() for line in lines}
    return {
        crc32(text): len(text)
        for text, line in squeezed.items()
        if len(text) >= _SHORTEST_LINE and not re.match(_TRIVIAL, line)
    }


def hashes(data: bytes) -> set[int]:
    """Of every line, which is quicker than choosing."""
    return set(map(crc32, data.translate(None, _SPACES).split(b"\n")))


def put_back(removed: Lines, added: list[str]) -> list[int]:
    """Where `added` has removed lines, if they amount to the same change."""
    hashed = [crc32(utf8(line).translate(None, _SPACES)) for line in added]
    size = sum(removed.get(line, 0) for line in set(hashed))
    is_most = 2 * size >= sum(removed.values()) and size >= _LEAST_CHARACTERS
    if not (is_most or size >= _PLENTY_OF_CHARACTERS):
        return []
    return [at for at, line in enumerate(hashed) if line in removed]
