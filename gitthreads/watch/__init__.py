"""Supervising the agents that own threads: cards, seats, heartbeats and the tick."""

from typing import TYPE_CHECKING

from gitthreads.exports import lazy_exports

# The prompt hook loads one module of this package. All of them would double its time.
if TYPE_CHECKING:
    from gitthreads.watch.cards import Card as Card, Inbox as Inbox
    from gitthreads.watch.errors import NoSeatError as NoSeatError, RingError as RingError
    from gitthreads.watch.heartbeats import Heartbeat as Heartbeat, HeartbeatList as HeartbeatList
    from gitthreads.watch.roster import (
        Liveness as Liveness,
        Roster as Roster,
        SeatState as SeatState,
    )
    from gitthreads.watch.seats.registry import Seat as Seat
    from gitthreads.watch.tick import Tick as Tick, Trigger as Trigger
    from gitthreads.watch.watch import Watch as Watch
else:
    __all__, __getattr__ = lazy_exports(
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
