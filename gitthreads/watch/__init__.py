"""Supervising the agents that own threads: cards, seats, heartbeats and the tick."""

from typing import TYPE_CHECKING

from gitthreads.exports import lazy_exports

__all__ = [
    "Card",
    "Heartbeat",
    "HeartbeatList",
    "Inbox",
    "Liveness",
    "NoSeatError",
    "RingError",
    "Roster",
    "Seat",
    "SeatState",
    "Tick",
    "Trigger",
    "Watch",
]

# The prompt hook loads one module of this package. All of them would double its time.
if TYPE_CHECKING:
    from gitthreads.watch.cards import Card, Inbox
    from gitthreads.watch.errors import NoSeatError, RingError
    from gitthreads.watch.heartbeats import Heartbeat, HeartbeatList
    from gitthreads.watch.roster import Liveness, Roster, SeatState
    from gitthreads.watch.seats.registry import Seat
    from gitthreads.watch.tick import Tick, Trigger
    from gitthreads.watch.watch import Watch
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "cards": "Card Inbox",
            "heartbeats": "Heartbeat HeartbeatList",
            "roster": "Liveness Roster SeatState",
            "seats.registry": "Seat",
            "tick": "Tick Trigger",
            "errors": "NoSeatError RingError",
            "watch": "Watch",
        },
    )
