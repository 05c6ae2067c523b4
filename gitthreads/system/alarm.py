"""Ending this process when some work takes too long."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def exiting_after(seconds: int, last_words: Callable[[], None]) -> Iterator[None]:
    """It exits with 0, and at once: an exception would wait for the processes that it started."""

    def give_up(*_: object) -> None:
        last_words()
        os._exit(0)

    earlier = signal.signal(signal.SIGALRM, give_up)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)
        signal.signal(signal.SIGALRM, earlier)
