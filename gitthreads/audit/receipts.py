"""What the hooks delivered and stopped: ids and counts, in two files of bounded size."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from gitthreads.git.repository import Repository
from gitthreads.knowledge.statement import Statement
from gitthreads.system.files import make_folder, open_for_user_only, open_without_blocking

DELIVERIES = ("session", "prompt", "file")
STOPS = ("edit", "command", "turn")
HELD = "held"

_FILE_BYTES = 512 << 10


class Receipt(NamedTuple):
    """`statements` has the thread and id of each, and `characters` the length of a reply."""

    day: str
    conversation: str
    what: str
    statements: list[list[str]]
    characters: int


def write_receipt(
    repository: Repository, conversation: str, what: str, said: Iterable[Statement], size: int
) -> None:
    """It never raises. One append, so that hooks running side by side lose nothing."""
    names = sorted({(one.thread, name) for one in said for name in one.id.split()})
    if not (names or size):
        return
    line = json.dumps([time.strftime("%F"), conversation, what, names, size]) + "\n"
    older, newer = _files(repository)
    with suppress(OSError):
        make_folder(repository.shared_state_dir)
        with open(newer, "ab", buffering=0, opener=open_for_user_only) as file:
            file.write(line.encode())
            if file.tell() > _FILE_BYTES:
                os.replace(newer, older)


def read_receipts(repository: Repository) -> Iterator[Receipt]:
    """The oldest first. A line that was cut short is left out."""
    for location in _files(repository):
        with suppress(OSError), open(location, "rb", opener=open_without_blocking) as file:
            for line in file:
                with suppress(ValueError, TypeError):
                    yield Receipt(*json.loads(line))


def _files(repository: Repository) -> tuple[str, str]:
    return f"{repository.shared_state_dir}/receipts.old", f"{repository.shared_state_dir}/receipts"
