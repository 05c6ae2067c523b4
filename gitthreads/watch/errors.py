"""Errors in sending a card or starting a seat."""

from gitthreads.errors import CommitError, GitthreadsError
from gitthreads.watch.cards import Card


class NotRungError(GitthreadsError):
    """`card` is stored, and must not be sent again."""

    def __init__(self, card: Card, cause: str) -> None:
        super().__init__(
            f"card {card.id} is stored, but {cause}",
            hint="do not send it again: it waits in the inbox; see `gitthreads roster`",
        )
        self.card = card


class NoSeatError(NotRungError):
    """The card is stored, but its addressee has no seat on this machine."""

    exit_code = 5


class RingError(NotRungError):
    """The card is stored, but the ring command failed."""

    exit_code = 6


class SeatRingError(GitthreadsError):
    """A seat could not be rung."""

    exit_code = RingError.exit_code


class UncommittedError(CommitError):
    """`cards` are stored, or acknowledged, but the commit failed."""

    def __init__(self, cards: list[Card], failure: CommitError) -> None:
        super().__init__(failure.message, hint=failure.hint)
        self.threads = failure.threads
        self.cards = cards


class StartError(GitthreadsError):
    """A seat's start command failed."""

    exit_code = 1
