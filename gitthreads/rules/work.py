"""`Work`: what checks look at. Each check ignores the parts that are not its business."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from gitthreads.rules.change import FileChange
from gitthreads.system.shell_words import Command


class Work(NamedTuple):
    # After `only_new`.
    changes: Sequence[FileChange] = ()
    # What an agent is about to run, and the files that it is about to write by hand.
    commands: Sequence[Command] = ()
    written: Sequence[str] = ()
    # Every path that the branch changes, if a whole branch is judged.
    branch: Collection[str] | None = None


class Breach(NamedTuple):
    """`text` is the line or the command. A command has no `path`."""

    path: str = ""
    line: int = 0
    text: str = ""
