"""Ringing a seat. A ring for a tmux pane is held until its agent is between turns.

A held ring waits in a process of its own: `python -m gitthreads.watch.seats.rings COMMON_DIR NAME`.
The stop hook could not type it, because the turn lasts until that hook has returned.
"""

import os
import sys
import time

from gitthreads.errors import FileError, GitthreadsError, UsageError
from gitthreads.git.repository import Repository
from gitthreads.system import processes
from gitthreads.system.identity import identity_of, is_alive
from gitthreads.text import shell_word
from gitthreads.watch.errors import SeatRingError
from gitthreads.watch.records import Fields, Records, is_hidden
from gitthreads.watch.seats.registry import Seat, Seats, checked_name, pane_of
from gitthreads.watch.seats.tmux import Tmux, TmuxError
from gitthreads.watch.seats.turns import turn_records

RING_TEXT = "Read your gitthreads inbox"
IN_A_TURN = "it is in a turn"
_LONGEST_HOLD = 24 * 3600
_TURN_POLL_SECONDS = 0.5
_PANE_POLL_SECONDS = 3.0


def held_rings(repository: Repository) -> Records:
    shape = {"texts": list, "why": str, "since": float, "process": str}
    return Records(repository, "rings", "ring", shape)


def ring(repository: Repository, seat: Seat, text: str = RING_TEXT) -> str | None:
    """Wake the seat. Returns why the ring is held, or None once it has rung."""
    text = checked_name(text, "a ring's text")
    if not text[0].isalnum():  # agents run a line that starts with / or ! as a command
        raise UsageError("a ring's text must start with a letter or a digit")
    word = shell_word(seat.name)
    if not seat.tmux:
        hint = f"give it one with `gitthreads seat register {word} --tmux TARGET`"
        if not seat.ring:
            raise SeatRingError(f"{seat.name} has no ring", hint=hint)
        if cause := Seats(repository).run_ring(seat):
            raise SeatRingError(cause)
        return None
    records = held_rings(repository)
    try:
        with records.lock():
            held = records.read_unless_damaged(seat.name)
            if not (held and is_alive(held["process"])):
                held = {"texts": [], "since": time.time(), "process": ""}
            held["texts"] = list(dict.fromkeys([*held["texts"], text]))
            if not _try_to_ring(repository, seat, held):
                held["process"] = held["process"] or processes.start_detached(
                    "gitthreads.watch.seats.rings", repository.common_dir, seat.name
                )
                records.write(seat.name, held)
                return str(held["why"])
            records.remove(seat.name)
            return None
    except (TmuxError, FileError) as error:
        if not os.access(repository.common_dir, os.W_OK):
            cause = f"{seat.name} cannot be rung from a sandbox, and wakes at its next heartbeat"
            raise SeatRingError(cause) from error
        hint = error.hint or f"see `gitthreads roster`, and `gitthreads seat reopen {word}`"
        raise SeatRingError(f"{seat.name} cannot be rung: {error}", hint=hint) from error


def _try_to_ring(repository: Repository, seat: Seat, held: Fields) -> bool:
    """Whether it rang. If not, `held` says why."""

    def is_idle() -> bool:
        return not _in_a_turn(repository, seat.name)

    pane = pane_of(repository, seat)
    text = ". ".join(held["texts"])
    held["why"] = Tmux(seat.tmux_socket).submit(pane, text, is_idle) if is_idle() else IN_A_TURN
    return held["why"] is None


def _in_a_turn(repository: Repository, name: str) -> bool:
    turn = turn_records(repository).read(name)
    return bool(turn and (is_alive(turn["process"]) or is_hidden(turn["process"])))


def _wait_and_ring(repository: Repository, name: str) -> None:
    records, own = held_rings(repository), identity_of(os.getpid())
    while os.path.isdir(records.folder):
        with records.lock():
            held, seat = records.read_unless_damaged(name), Seats(repository).find(name)
            if not held or held["process"] != own:
                return
            before = dict(held)
            if not (seat and seat.tmux) or time.time() > held["since"] + _LONGEST_HOLD:
                records.remove(name)
                return
            if _in_a_turn(repository, name):
                held["why"] = IN_A_TURN
            elif _try_to_ring(repository, seat, held):
                records.remove(name)
                return
            if held != before:
                records.write(name, held)
        time.sleep(_TURN_POLL_SECONDS if held["why"] == IN_A_TURN else _PANE_POLL_SECONDS)


if __name__ == "__main__":
    common_dir, seat_name = sys.argv[1:]
    processes.detach()
    try:
        _wait_and_ring(Repository(common_dir, common_dir), seat_name)
    except GitthreadsError:
        sys.exit(1)  # the roster shows a pane that is gone, and the next ring says what is wrong
