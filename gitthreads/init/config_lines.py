"""Adding lines to .gitignore and .gitattributes, and taking them out again."""

import os

from gitthreads.formats.encoding import Source
from gitthreads.formats.markdown.lines import Lines
from gitthreads.store.files import write_file
from gitthreads.system.files import read_file

_LIMIT = 8 << 20


def read_lines(location: str) -> list[str]:
    return _open(location).lines


def append_lines(location: str, new: list[str]) -> None:
    lines = _open(location)
    lines.insert(len(lines.lines), new)
    write_file(location, os.fsencode(lines.text()))


def remove_lines(location: str, numbers: list[int]) -> None:
    """Remove these lines (from 0), and the file with them if it holds nothing else."""
    lines = _open(location)
    if len(numbers) == len(lines.lines):
        os.unlink(location)
        return
    for at in numbers:
        lines.replace(at, at + 1, [])
    write_file(location, os.fsencode(lines.text()))


def _open(location: str) -> Lines:
    # To git these lines are file names, byte for byte, and not text in some encoding.
    return Lines(Source(os.fsdecode(read_file(location, _LIMIT) or b"")))
