"""The part of a backlog of files that one hook has time for."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

_File = TypeVar("_File")
# Given the paths that are about to be read, it yields them, and may draw a bar meanwhile.
Progress = Callable[[list[str]], Iterable[str]]

# On a busy machine, imports alone can use the time up. A small store is still read whole.
_AT_LEAST_FILES = 60
_AT_LEAST_CPU_SECONDS = 0.3
# Work that cannot be saved deserves less time.
_UNSAVED_SECONDS = 0.1


class TimeLimit:
    """Seconds from now. `urgent_first` orders the paths of an index that is still empty."""

    def __init__(
        self, seconds: float, urgent_first: Callable[[list[str]], list[str]] = list
    ) -> None:
        self._until = time.monotonic() + seconds
        self.urgent_first = urgent_first

    def share_of(self, files: Sequence[_File], *, is_saved: bool) -> Iterator[_File]:
        until = self._until if is_saved else min(self._until, time.monotonic() + _UNSAVED_SECONDS)
        worked = time.process_time()
        for done, file in enumerate(files):
            if time.monotonic() > until and (
                done >= _AT_LEAST_FILES or time.process_time() - worked > _AT_LEAST_CPU_SECONDS
            ):
                return
            yield file
