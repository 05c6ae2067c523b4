"""Supervising the agents that own threads: cards, seats, heartbeats and the tick."""

from gitthreads.exports import lazy_exports

__all__ = ["Card", "NoSeatError", "RingError", "Watch"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.watch.cards import Card
    from gitthreads.watch.errors import NoSeatError, RingError
    from gitthreads.watch.watch import Watch
else:
    __getattr__ = lazy_exports(
        __name__, {"cards": "Card", "errors": "NoSeatError RingError", "watch": "Watch"}
    )
