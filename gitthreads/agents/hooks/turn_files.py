"""What one turn's end leaves for the next prompt, and the other way round."""

import marshal
import os
from contextlib import suppress
from typing import Any
from zlib import crc32

from gitthreads.agents.event import Event
from gitthreads.agents.hooks.conversation import Conversation
from gitthreads.git.repository import Repository
from gitthreads.system.files import discard, make_folder, open_without_blocking

# The work tree as it last was, a file made at the first prompt since, and a message.
START, PROMPTED, UNSAID = "start", "prompted", "unsaid"
_PUT_BY = "put-by"
_PUT_BY_CHARACTERS = 7000


class TurnFiles:
    """`START` is for one worktree. All are safe to lose, so nothing raises."""

    def __init__(self, repository: Repository, event: Event) -> None:
        self._stem = Conversation(repository, event).location
        self._worktree = f"{crc32(os.fsencode(repository.root)):08x}"

    def __bool__(self) -> bool:
        return bool(self._stem)

    def save(self, name: str, value: Any, mode: str = "wb") -> None:
        with suppress(OSError):
            make_folder(os.path.dirname(self._location(name)))
            with self._open(name, mode) as file:
                file.write(marshal.dumps(value))

    def load(self, name: str) -> Any:
        with suppress(OSError, EOFError, ValueError, TypeError), self._open(name, "rb") as file:
            return marshal.loads(file.read())
        return None

    def drop(self, name: str) -> None:
        with suppress(OSError):
            discard(self._location(name))

    def changed_at(self, name: str) -> int:
        """By the file system's clock, which dates the work tree's files too. 0 for never."""
        with suppress(OSError):
            return os.stat(self._location(name)).st_ctime_ns
        return 0

    def at_prompt(self) -> str:
        """What the last turn's end could not tell the agent."""
        if not self.changed_at(START):
            return ""
        self.save(PROMPTED, None, "xb")
        if unsaid := self.load(UNSAID):
            self.drop(UNSAID)
        return str(unsaid or "")

    def put_by(self, text: str) -> None:
        """Keep text that this reply cannot carry. What is older goes if both would not fit."""
        if text:
            both = f"{self.load(_PUT_BY) or ''}\n{text}".lstrip("\n")
            self.save(_PUT_BY, both if len(both) <= _PUT_BY_CHARACTERS else text)

    def take_put_by(self) -> str:
        if text := self.load(_PUT_BY):
            self.drop(_PUT_BY)
        return str(text or "")

    def _open(self, name: str, mode: str) -> Any:
        return open(self._location(name), mode, opener=open_without_blocking)

    def _location(self, name: str) -> str:
        own = f".{self._worktree}" * (name == START)
        return f"{self._stem}.{name}{own}" if self._stem else ""
