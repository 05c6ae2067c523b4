"""Supervising the agents that own threads: cards, seats, heartbeats and the tick."""

__all__ = [
    "Card",
    "Heartbeat",
    "Inbox",
    "Liveness",
    "NoSeatError",
    "RingError",
    "Roster",
    "Seat",
    "SeatState",
    "StartError",
    "Tick",
    "Trigger",
    "Watch",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.watch.cards import Card, Inbox
    from gitthreads.watch.errors import NoSeatError, RingError, StartError
    from gitthreads.watch.heartbeats import Heartbeat
    from gitthreads.watch.roster import Liveness, Roster, SeatState
    from gitthreads.watch.seats import Seat
    from gitthreads.watch.tick import Tick, Trigger
    from gitthreads.watch.watch import Watch
else:

    def __getattr__(name: str) -> object:
        # Resolved on first use: the prompt hook imports this package for `turns` alone.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        homes = ("errors", "cards", "seats", "watch", "heartbeats", "roster", "tick")
        modules = (__import__(f"{__name__}.{home}", fromlist=[name]) for home in homes)
        return next(getattr(module, name) for module in modules if hasattr(module, name))
