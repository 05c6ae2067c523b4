"""What a hook is told, in the same shape whichever agent sent it."""

import os
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from gitthreads.system.shell_words import Command, commands_run

_READERS = ("cat", "sed", "head", "tail", "nl", "less", "more", "bat", "awk", "grep", "rg")
_MOST_FILES = 30


class Read(NamedTuple):
    """Lines count from 1, and `last` is None for the end of the file."""

    path: str
    first: int = 1
    last: int | None = None


class Edit(NamedTuple):
    """`old` gives way to `new`: once, or `everywhere`. With None, the whole file does."""

    path: str
    old: str | None
    new: str
    everywhere: bool = False


class Shell(NamedTuple):
    command: str
    folder: str = ""

    def files(self) -> Iterator[Read]:
        """The files that it gives to a program such as `cat` or `sed`."""
        if not any(reader in self.command for reader in _READERS):
            return
        for command, folder in commands_run(self.command, self.folder):
            if command.program in _READERS:
                for word in (*command.arguments, *command.inputs, *command.outputs):
                    if os.path.isfile(path := os.path.join(folder, word)):
                        yield _read_by(command, path)


Action = Read | Edit | Shell


class Event(NamedTuple):
    """A field that the agent did not send is empty. Paths are already joined to `folder`."""

    # The agent's own name for the event, which its reply repeats.
    name: str = ""
    folder: str = ""
    session: str = ""
    subagent: str = ""
    prompt: str = ""
    # What one tool call does.
    reads: tuple[Read, ...] = ()
    edits: tuple[Edit, ...] = ()
    shell: Shell | None = None
    # Why the agent no longer has what it was told, and any summary that took its place.
    restart: Literal["", "compact", "clear"] = ""
    summary: str = ""
    # Whether text in the reply reaches the model.
    takes_context: bool = True
    # Whether such text must be kept for the reply to the next tool call.
    must_wait: bool = False
    # At the end of a turn: whether the agent may be sent back to work.
    can_continue: bool = True

    def files(self) -> list[str]:
        """The real location of each file that the tool call reads or edits."""
        touched: list[Read | Edit] = [
            *self.edits,
            *self.reads,
            *(self.shell.files() if self.shell else ()),
        ]
        paths = list(dict.fromkeys(each.path for each in touched))[:_MOST_FILES]
        return [os.path.realpath(path) for path in paths if not os.path.isdir(path)]


def _read_by(command: Command, path: str) -> Read:
    start = " ".join([command.program, *command.arguments[:2]])
    lines = re.fullmatch(r"sed -n ([0-9]{1,9}),([0-9]{1,9})p", start)
    return Read(path, int(lines[1]), int(lines[2])) if lines else Read(path)
