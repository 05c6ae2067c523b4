"""Adding lines to .gitignore and .gitattributes, and taking them out again."""

import os

from gitthreads.formats.encoding import Source
from gitthreads.formats.lines import Lines
from gitthreads.store.atomic_write import write_if_unchanged
from gitthreads.system.files import read_file

_LIMIT = 8 << 20


def read_lines(location: str) -> list[str]:
    return _lines(read_file(location, _LIMIT)).lines


def append_lines(location: str, new: list[str]) -> None:
    before = read_file(location, _LIMIT)
    lines = _lines(before)
    lines.insert(len(lines.lines), new)
    write_if_unchanged(location, os.fsencode(lines.text()), before)


def remove_lines(location: str, numbers: list[int]) -> None:
    """Remove these lines (from 0), and the file with them if it holds nothing else."""
    before = read_file(location, _LIMIT)
    lines = _lines(before)
    if len(numbers) == len(lines.lines):
        os.unlink(location)
        return
    for at in numbers:
        lines.replace(at, at + 1, [])
    write_if_unchanged(location, os.fsencode(lines.text()), before)


def _lines(data: bytes | None) -> Lines:
    # To git these lines are file names, byte for byte, and not text in some encoding.
    return Lines(Source(os.fsdecode(data or b"")))
