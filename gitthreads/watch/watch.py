"""`Watch`: everything that the watch commands do."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from difflib import get_close_matches

from gitthreads.config.agent import author_name
from gitthreads.errors import CommitError, FileError, ThreadError, UsageError
from gitthreads.model import problem_of
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.appending import check_entry_type
from gitthreads.threads.write.validation import clean_text
from gitthreads.threads.write.writer import writer_for
from gitthreads.times import parse_seconds
from gitthreads.watch.card_writing import write_acks, write_card
from gitthreads.watch.cards import Card, Inbox, Mail, Worktrees
from gitthreads.watch.errors import (
    NoSeatError,
    NotRungError,
    RingError,
    SeatRingError,
    UncommittedError,
)
from gitthreads.watch.heartbeats import Heartbeat, HeartbeatList, Heartbeats
from gitthreads.watch.roster import Liveness, Roster, WatchState
from gitthreads.watch.seats.registry import Seat, Seats, checked_name
from gitthreads.watch.seats.rings import RING_TEXT, ring
from gitthreads.watch.tick import Tick, WatchLog, run_tick


class Watch:
    """The seats and cards of one clone: `Watch(Store.discover())`.

    Where `name` is optional it defaults to the author: GITTHREADS_AUTHOR, else git's user.
    """

    def __init__(self, store: ThreadStore) -> None:
        self._store = store
        self._repository = store.repository
        self._seats = Seats(store.repository)
        self._heartbeats = Heartbeats(store.repository)

    def register(
        self,
        name: str,
        *,
        ring: str | None = None,
        start: str | None = None,
        tmux: str | None = None,
        tmux_socket: str | None = None,
    ) -> Seat:
        """Add or update a seat. What is left out is kept, and what is empty is removed.

        `tmux` names a pane to ring, and replaces a `ring` command, as that replaces it.
        """
        return self._seats.register(checked_name(name), ring, start, tmux, tmux_socket)

    def ring(self, name: str, text: str = RING_TEXT) -> str | None:
        """Wake a seat. Returns None once it has rung, or else why the ring is held for later."""
        return ring(self._repository, self._seats.get(checked_name(name)), text)

    def leave(self, name: str) -> Seat:
        """Remove a seat and stop its heartbeats. Its cards stay."""
        seat = self._seats.leave(checked_name(name))
        beats = self.heartbeats()
        for problem in beats.problems:
            self._store.notify(f"{problem}; {problem.hint}")
        for beat in beats:
            if beat.seat == seat.name:
                self.stop(beat.label)
        return seat

    def turn(self, name: str) -> AbstractContextManager[None]:
        """`with watch.turn(name):` holds the seat's turn lock for this process."""
        return self._seats.turn(checked_name(name))

    def reopen(self, name: str) -> Seat:
        """Run an unreachable seat's start command, three times at most until `reset`."""
        name = self._seats.get(checked_name(name)).name
        state = WatchState(self._repository).state_of(name)
        if state.liveness != Liveness.UNREACHABLE:
            raise ThreadError(
                f"{name} is not unreachable: it is {state.liveness} ({state.reason})",
                hint="starting it again would make two of it; send it a card",
            )
        return self._seats.reopen(name)

    def reset(self, name: str) -> Seat:
        """Set a seat's count of reopens back to zero."""
        return self._seats.reset(checked_name(name))

    def send(
        self,
        to: str,
        text: str,
        *,
        thread: str,
        type: str = "note",
        buffer: bool = False,
        author: str | None = None,
        commit: bool | None = None,
    ) -> Card:
        """Store a card, then ring. After NoSeatError, RingError or CommitError it is stored."""
        check_entry_type(type)
        to, content = checked_name(to), clean_text(text, "the card")
        writer = writer_for(self._store, author, commit)
        mail = Mail(Worktrees(self._repository))
        card, written = write_card(
            writer, mail, thread, to=to, type=type, content=content, buffer=buffer
        )
        try:
            writer.finish(f"send {to} a card in", [written])
        except CommitError as uncommitted:
            try:
                self._ring(card)
            except NotRungError as error:
                self._store.notify(str(error))
            raise UncommittedError([card], uncommitted) from uncommitted
        self._ring(card)
        return card

    def inbox(self, name: str | None = None) -> Inbox:
        """The seat's cards that are neither acknowledged nor held, oldest first."""
        name = self._name(name)
        worktrees = Worktrees(self._repository)
        mail = Mail(worktrees)
        return Inbox(mail.unread(name), worktrees.problems, len(mail.held(name)))

    def ack(
        self, cards: str | Iterable[str], name: str | None = None, *, commit: bool | None = None
    ) -> list[Card]:
        """Acknowledge cards by id, all or none. Returns those not acknowledged before."""
        name = self._name(name)
        writer = writer_for(self._store, name, commit)
        worktrees = Worktrees(self._repository)
        mail = Mail(worktrees)
        try:
            refs = [cards] if isinstance(cards, str) else cards
            named = dict.fromkeys(mail.named(ref, name) for ref in refs)
        except ThreadError:
            for problem in worktrees.problems:  # the card may be in an unreadable file
                self._store.notify(str(problem))
            raise
        new = [card for card in named if not mail.is_acknowledged(card)]
        try:
            if new:
                writer.finish("acknowledge cards in", write_acks(writer, mail, new))
        except CommitError as uncommitted:
            raise UncommittedError(new, uncommitted) from uncommitted
        return new

    def arm(
        self,
        label: str,
        command: Sequence[str],
        *,
        interval: str | float = "10m",
        expires: str | float = "24h",
        name: str | None = None,
    ) -> Heartbeat:
        """Run a program at each interval, in place of the seat's heartbeat with this label."""
        if isinstance(command, str):
            raise UsageError("the command must be a list of words", hint='try ["sh", "-c", TEXT]')
        return self._heartbeats.arm(
            checked_name(label, "a label"),
            self._name(name),
            list(command),
            parse_seconds(interval, "the interval"),
            parse_seconds(expires, "the expiry"),
        )

    def heartbeats(self) -> HeartbeatList:
        errors: list[FileError] = []
        found = self._heartbeats.all(errors)
        return HeartbeatList(found, map(problem_of, errors))

    def stop(self, label: str) -> Heartbeat:
        """End a heartbeat and any run in progress. Returns it as it was found."""
        return self._heartbeats.stop(checked_name(label, "a label"))

    def roster(self) -> Roster:
        return WatchState(self._repository).roster()

    def tick(self, name: str | None = None, *, max_turn: str | float = "30m") -> Tick:
        """Find what needs attention, ring for released cards, and add a line to the log."""
        seconds = parse_seconds(max_turn, "the longest turn", maximum=float("inf"))
        return run_tick(self._store, self._name(name), seconds)

    def log(self) -> list[str]:
        """The watch log's lines, oldest first."""
        return WatchLog(self._repository).lines()

    def _ring(self, card: Card) -> None:
        try:
            seat = self._seats.find(card.to)
        except FileError as error:
            raise RingError(card, f"the seat cannot be read: {error}") from error
        if seat is None:
            no_seat = NoSeatError(card, f"{card.to} has no seat on this machine")
            if nearest := get_close_matches(card.to, self._seats.all([]), n=1):
                no_seat.hint = f"if you meant {nearest[0]}, send them a card of their own"
            raise no_seat
        if card.buffered:
            return
        if not (seat.ring or seat.tmux):
            self._store.notify(f"{card.to} has no ring command, so the card waits in its inbox")
            return
        try:
            if why := ring(self._repository, seat):
                self._store.notify(f"{card.to} will be rung later: {why}")
        except SeatRingError as error:
            raise RingError(card, error.message) from error

    def _name(self, name: str | None) -> str:
        return checked_name(author_name(self._repository) if name is None else name)
