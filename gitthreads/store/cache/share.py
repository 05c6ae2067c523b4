"""The part of a backlog of files that one hook has time to read."""

from __future__ import annotations

import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# On a busy machine, imports alone can use the time up. A small store is still read whole.
_AT_LEAST_FILES = 60
_AT_LEAST_CPU_SECONDS = 0.3


class Share:
    """A `Progress` that stops at a deadline. `left` has the paths that it did not reach."""

    def __init__(self, seconds: float) -> None:
        self._until = time.monotonic() + seconds
        self.left: set[str] = set()

    def shorten(self, seconds: float) -> None:
        self._until = min(self._until, time.monotonic() + seconds)

    def __call__(self, paths: list[str]) -> Iterator[str]:
        self.left = set(paths)
        worked = time.process_time()
        for done, path in enumerate(paths):
            if time.monotonic() > self._until and (
                done >= _AT_LEAST_FILES or time.process_time() - worked > _AT_LEAST_CPU_SECONDS
            ):
                return
            self.left.remove(path)
            yield path
