"""One wake cycle of a supervisor."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import NamedTuple

from gitthreads.errors import FileError
from gitthreads.store.store import ThreadStore
from gitthreads.text import one_line, plural, shell_word
from gitthreads.watch.cards import Card
from gitthreads.watch.heartbeats import utc_time
from gitthreads.watch.learning import learning_index
from gitthreads.watch.log import WatchLog
from gitthreads.watch.roster import Liveness, RollCall, Roster, SeatState
from gitthreads.watch.seats import REOPEN_CAP, Seats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_NAMED = 5
_LAST_TICK = "last"


class Trigger(NamedTuple):
    """A reason to speak. `subject` is the card, thread or seat, and `hint` the next command."""

    kind: str
    subject: str
    message: str
    hint: str | None = None

    def to_json(self) -> dict[str, object]:
        return self._asdict()


@dataclass(frozen=True, kw_only=True)
class Tick:
    """What a tick found. All is well when `triggers` is empty."""

    triggers: tuple[Trigger, ...]
    learning_index: tuple[str, ...]
    seats: tuple[SeatState, ...]
    released: tuple[Card, ...]
    buffered: int

    def to_json(self) -> dict[str, object]:
        return {
            "triggers": [trigger.to_json() for trigger in self.triggers],
            "learning_index": list(self.learning_index),
            "seats": [seat.to_json() for seat in self.seats],
            "released": [card.to_json() for card in self.released],
            "buffered": self.buffered,
        }


def run_tick(store: ThreadStore, name: str, max_turn: float) -> Tick:
    call = RollCall(store.repository)
    roster = call.roster()
    triggers = [_unread(card) for card in call.mail.unread(name)]
    for seat in roster:
        triggers += _about_seat(seat, name, max_turn)
    if not any(beat.seat == name for beat in call.armed):
        word = shell_word(name)
        arm = f"gitthreads heartbeat --as {word} --interval 10m --label {word} -- CMD"
        triggers.append(Trigger("no_heartbeat", name, f"{name} has no heartbeat armed", arm))
    index, unreadable = learning_index(store.repository)
    triggers += _orphaned_waits(store, call)
    for problem in (*map(str, roster.problems), *unreadable):
        triggers.append(Trigger("problem", "", one_line(problem)))
    released: list[Card] = []
    try:
        _release_and_log(store, name, call, roster, triggers, released)
    except FileError as error:  # what was found is still worth saying
        triggers.append(Trigger("problem", "", f"this tick is not logged: {error}"))
    return Tick(
        triggers=tuple(triggers),
        learning_index=tuple(index),
        seats=tuple(roster),
        released=tuple(released),
        buffered=len(call.mail.held()),
    )


def _unread(card: Card) -> Trigger:
    said = f"card {card.id} from {card.author} in {card.thread}"
    return Trigger(
        "unread_card",
        card.id,
        f'{one_line(said)}: "{one_line(card.content, 200)}"',
        f"gitthreads inbox --as {shell_word(card.to)}",
    )


def _about_seat(seat: SeatState, supervisor: str, max_turn: float) -> Iterator[Trigger]:
    name, word = seat.name, shell_word(seat.name)
    spent = seat.reopens >= REOPEN_CAP
    # The supervisor is here, and its missing heartbeat has a trigger of its own.
    if seat.liveness == Liveness.UNREACHABLE and seat.threads and name != supervisor:
        message = f"{name} is unreachable ({seat.reason}), and owns {_some(seat.threads)}"
        hint = None if spent else f"gitthreads seat reopen {word}"
        yield Trigger("unreachable_seat", name, message, hint)
    if seat.turn_seconds is not None and seat.turn_seconds >= max_turn:
        yield Trigger("long_turn", name, f"{name} has been in one turn {seat.reason}")
    if spent:
        message = f"{name} has spent its {REOPEN_CAP} reopens, and needs a person to reset it"
        yield Trigger("reopen_cap", name, message)


def _orphaned_waits(store: ThreadStore, call: RollCall) -> Iterator[Trigger]:
    due = [(at, thread) for at, thread in call.threads if thread.wait and thread.wait.overdue]
    for worktree in dict.fromkeys(at for at, _ in due):
        from gitthreads.waits import Waits

        # A wait is judged by its newest copy: another worktree may have snoozed or closed it.
        newest_here = [thread for at, thread in due if at is worktree]
        where = "" if worktree is store.repository else f"-C {shell_word(worktree.root)} "
        for check in Waits(ThreadStore(worktree, store.notify)).check_threads(newest_here):
            if check.needs_attention:
                facts = f"{check.verdict}, owner {check.owner or 'unknown'}"
                said = f"wait {check.id} is past its deadline ({facts})"
                why = f': "{one_line(check.why, 200)}"' if check.why else ""
                hint = f"gitthreads {where}check {shell_word(check.id)} --verbose"
                yield Trigger("orphaned_wait", check.id, one_line(said) + why, hint)


def _release_and_log(
    store: ThreadStore,
    name: str,
    call: RollCall,
    roster: Roster,
    triggers: list[Trigger],
    released: list[Card],
) -> None:
    """Adds to `released` the cards it rang for, and to `triggers` the rings that failed."""
    log = WatchLog(store.repository)
    riding = call.mail.released()
    with log.memory.lock():
        last = log.memory.salvage(_LAST_TICK)
        rung = [card.id for card in riding if last and card.id in last["rung"]]
        for to in dict.fromkeys(card.to for card in riding if card.id not in rung):
            seat = call.seats.get(to)
            # The supervisor's own cards are in this tick's triggers.
            if seat and seat.ring and to != name and (cause := Seats(store.repository).ring(seat)):
                message = f"{to} was not told of its released cards: {cause}"
                triggers.append(Trigger("ring_failed", to, message))
            else:
                released += [card for card in riding if card.to == to and card.id not in rung]
        seen = {f"seat {seat.name}": seat.liveness.value for seat in roster}
        seen |= {
            thread.id: plural(thread.entry_count, "entry", "entries") for _, thread in call.threads
        }
        moved = [f"released {card.id}" for card in released]
        moved += _changes(last["seen"], seen) if last else ["first tick"]
        parts = (
            f"{utc_time(time.time())} {name}",
            " ".join(f"{seat.name}={seat.liveness}" for seat in roster) or "no seats",
            f"moved: {_some(moved) or 'nothing'}",
            f"buffered: {len(call.mail.held())}",
            " ".join(dict.fromkeys(trigger.kind for trigger in triggers)) or "quiet",
        )
        log.append(" | ".join(parts))
        rung += [card.id for card in released]
        log.memory.write(_LAST_TICK, {"seen": seen, "rung": rung})


def _changes(before: dict[str, str], after: dict[str, str]) -> list[str]:
    changed = [f"{key} now {value}" for key, value in after.items() if before.get(key) != value]
    return changed + [f"{key} ended" for key in before if key not in after]


def _some(names: list[str] | tuple[str, ...]) -> str:
    more = f" and {len(names) - _NAMED} more" if len(names) > _NAMED else ""
    return one_line(", ".join(names[:_NAMED])) + more
