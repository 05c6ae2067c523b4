"""Supervising the agents that own threads: cards, seats, heartbeats and the tick."""

from typing import TYPE_CHECKING

from gitthreads.exports import lazy_exports

__all__ = ["Card", "NoSeatError", "RingError", "Watch"]

# The prompt hook loads one module of this package. All of them would double its time.
if TYPE_CHECKING:
    from gitthreads.watch.cards import Card
    from gitthreads.watch.errors import NoSeatError, RingError
    from gitthreads.watch.watch import Watch
else:
    __getattr__ = lazy_exports(
        __name__, {"cards": "Card", "errors": "NoSeatError RingError", "watch": "Watch"}
    )
