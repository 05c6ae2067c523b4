"""The roster: which seats are working or reachable, and which threads each one owns."""

import os
import time
from dataclasses import dataclass
from enum import StrEnum

from gitthreads import times
from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.model import Results, problem_of
from gitthreads.system.identity import is_alive
from gitthreads.watch.cards import Mail, Worktrees
from gitthreads.watch.heartbeats import Heartbeat, Heartbeats
from gitthreads.watch.records import is_hidden
from gitthreads.watch.seats.registry import GoneError, Seats, pane_of
from gitthreads.watch.seats.tmux import TmuxError
from gitthreads.watch.seats.turns import known_agent, turn_records

_HIDDEN = "cannot see its process from this sandbox"


class Liveness(StrEnum):
    WORKING = "working"
    BETWEEN_TICKS = "between_ticks"
    UNREACHABLE = "unreachable"
    UNKNOWN = "unknown"


@dataclass(frozen=True, kw_only=True)
class SeatState:
    """One line of the roster. `threads`, `waits` and `heartbeats` hold ids and labels."""

    name: str
    liveness: Liveness
    reason: str
    turn_seconds: int | None
    heartbeats: tuple[str, ...]
    threads: tuple[str, ...]
    waits: tuple[str, ...]
    unread: int
    buffered: int
    last_entry: str | None
    reopens: int

    def to_json(self) -> dict[str, object]:
        return {key: list(it) if isinstance(it, tuple) else it for key, it in vars(self).items()}


class Roster(Results[SeatState]):
    """Seats by name, with the files that could not be read."""


class WatchState:
    """The clone's threads and this machine's seats and heartbeats, read once."""

    def __init__(self, repository: Repository) -> None:
        self._errors: list[FileError] = []
        self._repository = repository
        self._turns = turn_records(repository)
        self.worktrees = Worktrees(repository)
        self.mail = Mail(self.worktrees)
        self.threads = self.worktrees.active_threads()
        self.seats = Seats(repository).all(self._errors)
        self.armed = [beat for beat in Heartbeats(repository).all(self._errors) if beat.armed]
        # For each author, the paths they wrote in and the time of their last entry.
        self._written: dict[str, set[str]] = {}
        self._last_entry: dict[str, str] = {}
        for _, path, authors in self.worktrees.rows("authors"):
            for author, timestamp in authors.items():
                self._written.setdefault(author, set()).add(path)
                if times.instant(timestamp) > times.instant(self._last_entry.get(author)):
                    self._last_entry[author] = timestamp

    def roster(self) -> Roster:
        names = {
            *self.seats,
            *(thread.wait.owner for _, thread in self.threads if thread.wait and thread.wait.owner),
            *(card.to for card in self.mail.pending()),
        }
        states = [self.state_of(name) for name in sorted(names)]
        return Roster(states, [*self.worktrees.problems, *map(problem_of, self._errors)])

    def state_of(self, name: str) -> SeatState:
        beats = [beat for beat in self.armed if beat.seat == name]
        liveness, reason, turn_seconds = self._liveness(name, beats)
        owned = []
        for _, thread in self.threads:
            # Only a wait names its owner. Any other thread belongs to all who wrote in it.
            owner = thread.wait.owner if thread.wait else None
            if owner == name or (not owner and thread.path in self._written.get(name, ())):
                owned.append(thread)
        return SeatState(
            name=name,
            liveness=liveness,
            reason=reason,
            turn_seconds=turn_seconds,
            heartbeats=tuple(beat.label for beat in beats),
            threads=tuple(thread.id for thread in owned),
            waits=tuple(thread.id for thread in owned if thread.wait),
            unread=len(self.mail.unread(name)),
            buffered=len(self.mail.held(name)),
            last_entry=self._last_entry.get(name),
            reopens=self.seats[name].reopens if name in self.seats else 0,
        )

    def _liveness(self, name: str, beats: list[Heartbeat]) -> tuple[Liveness, str, int | None]:
        if name not in self.seats:
            return Liveness.UNKNOWN, "no seat here", None
        try:
            turn = self._turns.read(name)
        except FileError as error:
            self._errors.append(error)
            return Liveness.UNKNOWN, "turn unreadable", None
        if turn is None:
            return *self._between_turns(name, beats), None
        if is_hidden(turn["process"]):
            return Liveness.UNKNOWN, _HIDDEN, None
        if not is_alive(turn["process"]):
            return Liveness.UNREACHABLE, "died in a turn", None
        seconds = max(0, int(time.time() - turn["since"]))
        return Liveness.WORKING, f"for {times.format_span(seconds)}", seconds

    def _between_turns(self, name: str, beats: list[Heartbeat]) -> tuple[Liveness, str]:
        if any(beat.hidden for beat in beats):
            return Liveness.UNKNOWN, _HIDDEN
        try:
            if self.seats[name].tmux:
                pane_of(self._repository, self.seats[name])
        except GoneError as error:
            return Liveness.UNREACHABLE, error.message
        except TmuxError as error:
            return Liveness.UNKNOWN, error.message
        if not beats:
            return Liveness.UNREACHABLE, "no heartbeat"
        seen = known_agent(self._repository, name)["seen"]
        if all(_has_failed_since(beat, seen) for beat in beats):
            return Liveness.UNREACHABLE, f"its heartbeat exited {beats[0].last_exit}"
        return Liveness.BETWEEN_TICKS, "heartbeat armed"


def _has_failed_since(beat: Heartbeat, seen: float) -> bool:
    """A failure from before the agent was last seen, or reopened, says nothing about it now."""
    program = [os.path.basename(beat.command[0]), *beat.command[1:2]]
    if not beat.last_exit or (beat.last_exit == 1 and program == ["gitthreads", "tick"]):
        return False
    try:
        return os.path.getmtime(beat.log) > seen  # each run writes its log anew
    except OSError:
        return False
