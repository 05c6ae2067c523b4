"""Adding lines to .gitignore and .gitattributes, and taking them out again."""

import os

from gitthreads.formats.encoding import Source
from gitthreads.formats.markdown.lines import Lines
from gitthreads.store.files import write_file
from gitthreads.system.files import read_file

_LIMIT = 8 << 20
_BYTE_FOR_BYTE = "latin-1"  # git reads these files as bytes, in no encoding


def read_lines(location: str) -> list[str]:
    return [os.fsdecode(line.encode(_BYTE_FOR_BYTE)) for line in _open(location).lines]


def append_lines(location: str, new: list[str]) -> None:
    lines = _open(location)
    lines.insert(len(lines.lines), [os.fsencode(line).decode(_BYTE_FOR_BYTE) for line in new])
    write_file(location, lines.encode())


def remove_lines(location: str, numbers: list[int]) -> None:
    """Remove these lines (from 0), and the file with them if it holds nothing else."""
    lines = _open(location)
    if len(numbers) == len(lines.lines):
        os.unlink(location)
        return
    for at in numbers:
        lines.replace(at, at + 1, [])
    write_file(location, lines.encode())


def _open(location: str) -> Lines:
    data = read_file(location, _LIMIT) or b""
    return Lines(Source(data.decode(_BYTE_FOR_BYTE), _BYTE_FOR_BYTE))
