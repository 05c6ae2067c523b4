"""Printing: results to standard output, remarks to standard error, control characters nowhere."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, TextIO

from gitthreads.config import environment
from gitthreads.errors import FileError, GitthreadsError, Note
from gitthreads.secrets import has_clue, mask_data
from gitthreads.text import printable, without_controls

if TYPE_CHECKING:
    from rich.console import Console

_COLOURS = {"error": "1;31", "warning": "1;33", "hint": "36", "note": "2"}
# A command in backticks is one word, so that it can be copied. So is a path, however long.
_WORD = r"( *)((?:`[^`]*`|[^ ])+)"


def say(text: str) -> None:
    """Print a result."""
    _write(sys.stdout, printable(text) + "\n")


def say_unmasked(text: str, stream: TextIO) -> None:
    """Only for a command that someone is asked to approve."""
    _write(stream, without_controls(text) + "\n")


def say_json(fields: Mapping[str, object]) -> None:
    """Print the one JSON object of a `--json` run."""
    text = json.dumps({"version": 1, **fields}, ensure_ascii=False)
    if has_clue(text):  # visiting every value would slow a long listing
        text = json.dumps(mask_data({"version": 1, **fields}), ensure_ascii=False)
    if not text.isprintable():  # json leaves DEL, C1 controls and direction overrides as they are
        text = "".join(char if char.isprintable() else json.dumps(char)[1:-1] for char in text)
    _write(sys.stdout, text + "\n")


def say_result(as_json: bool, fields: Mapping[str, object], text: str) -> None:
    """Print a result in the form that was asked for."""
    if as_json:
        say_json(fields)
    elif text:
        say(text)


def remark(text: str, label: str | None = None) -> None:
    """Print a remark, perhaps labelled `error`, `warning`, `hint` or `note`."""
    prefix = f"{label}: " if label else ""
    text = printable(text)
    if label and on_terminal(sys.stderr):
        text = wrap_remark(text, console(stderr=True).width, len(prefix))
        if not environment.NO_COLOR.read():
            prefix = f"\x1b[{_COLOURS[label]}m{label}:\x1b[0m "
    _write(sys.stderr, prefix + text + "\n")


def warn(text: str) -> None:
    remark(text, "note" if isinstance(text, Note) else "warning")


def print_error(error: GitthreadsError) -> None:
    remark(str(error), "error")
    if error.hint:
        remark(error.hint, "hint")


def on_terminal(stream: TextIO | None = None) -> bool:
    """Whether a person is looking at the stream (standard output by default)."""
    stream = stream or sys.stdout
    return stream is not None and stream.isatty() and environment.TERM.read() != "dumb"


def console(*, stderr: bool = False) -> Console:
    """A rich console, for a terminal only. Users' text must go through `printable` first."""
    from rich.console import Console

    return Console(
        stderr=stderr,
        markup=False,
        emoji=False,
        highlight=False,
        color_system=None if environment.NO_COLOR.read() else "auto",
    )


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    try:
        # UTF-8 whatever the locale: the files are, and an agent reads this through a pipe.
        stream.flush()
        stream.buffer.write(text.encode("utf-8", "backslashreplace"))
        stream.buffer.flush()
    except OSError as error:
        # The flush at exit would fail again, with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            raise FileError(f"cannot write to standard output: {error.strerror}") from error


def wrap_remark(text: str, width: int, indent: int) -> str:
    """Break at spaces, for text that starts in column `indent` and carries on there."""
    from rich.cells import cell_len

    lines = []
    for number, paragraph in enumerate(text.split("\n")):
        line, margin = "", 0 if number else indent
        for gap, word in re.findall(_WORD, paragraph):
            if line and margin + cell_len(line + gap + word) > width:
                lines.append(line)
                line, gap, margin = " " * indent, "", 0
            line += gap + word
        lines.append(line)
    return "\n".join(lines)
