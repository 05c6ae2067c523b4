"""The tick: one check for anything that needs a supervisor's attention, and its log."""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from gitthreads.errors import FileError
from gitthreads.formats.lines import Lines
from gitthreads.formats.markdown.outline import Outline
from gitthreads.git.repository import Repository
from gitthreads.model import Problem
from gitthreads.rules.rulebook import read_rulebook
from gitthreads.store.ledger_location import ledger_path
from gitthreads.system.files import file_errors, read_file
from gitthreads.system.identity import is_alive
from gitthreads.text import first_few, one_line, plural, shell_word
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.learnings import learnings_path, read_learnings
from gitthreads.times import format_span
from gitthreads.waits.waits import Waits
from gitthreads.watch.cards import Card
from gitthreads.watch.errors import SeatRingError
from gitthreads.watch.heartbeats import utc_time
from gitthreads.watch.records import Records
from gitthreads.watch.roster import Liveness, Roster, SeatState, WatchState
from gitthreads.watch.seats.registry import REOPEN_CAP
from gitthreads.watch.seats.rings import IN_A_TURN, held_rings, ring

_MOST_NAMES = 5
_LAST_TICK = "last"
_ROTATE_BYTES = 4 << 20
_INDEX_LINES = 64


class Trigger(NamedTuple):
    """Something that needs attention. `subject` is a card, thread or seat; `hint` a command."""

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
    state = WatchState(store.repository)
    roster = state.roster()
    triggers = [_unread(card) for card in state.mail.unread(name)]
    for seat in roster:
        triggers += _seat_triggers(seat, name, max_turn)
        triggers += _long_hold(store, seat.name, max_turn)
    if not any(beat.seat == name for beat in state.armed):
        word = shell_word(name)
        arm = f"gitthreads heartbeat --as {word} --interval 10m --label {word} -- CMD"
        triggers.append(Trigger("no_heartbeat", name, f"{name} has no heartbeat armed", arm))
    index, unreadable = _learning_index(store)
    triggers += _orphaned_waits(store, state)
    for problem in (*map(str, roster.problems), *unreadable):
        triggers.append(Trigger("problem", "", one_line(problem)))
    released: list[Card] = []
    try:
        _release_and_log(store, name, state, roster, triggers, released)
    except FileError as error:  # still return the triggers
        triggers.append(Trigger("problem", "", f"this tick is not logged: {error}"))
    return Tick(
        triggers=tuple(triggers),
        learning_index=tuple(index),
        seats=tuple(roster),
        released=tuple(released),
        buffered=len(state.mail.held()),
    )


def _unread(card: Card) -> Trigger:
    heading = f"card {card.id} from {card.author} in {card.thread}"
    return Trigger(
        "unread_card",
        card.id,
        f'{one_line(heading)}: "{one_line(card.content, 200)}"',
        f"gitthreads inbox --as {shell_word(card.to)}",
    )


def _seat_triggers(seat: SeatState, supervisor: str, max_turn: float) -> Iterator[Trigger]:
    name, word = seat.name, shell_word(seat.name)
    at_cap = seat.reopens >= REOPEN_CAP
    stakes = [f"owns {one_line(first_few(seat.threads, _MOST_NAMES))}"] if seat.threads else []
    stakes += [f"has {plural(seat.unread, 'unread card')}"] if seat.unread else []
    # The supervisor is running this tick, and its missing heartbeat has a trigger of its own.
    if seat.liveness == Liveness.UNREACHABLE and stakes and name != supervisor:
        message = f"{name} is unreachable ({seat.reason}), and {' and '.join(stakes)}"
        hint = None if at_cap else f"gitthreads seat reopen {word}"
        yield Trigger("unreachable_seat", name, message, hint)
    if seat.turn_seconds is not None and seat.turn_seconds >= max_turn:
        yield Trigger("long_turn", name, f"{name} has been in one turn {seat.reason}")
    if at_cap:
        message = f"{name} has spent its {REOPEN_CAP} reopens, and needs a person to reset it"
        yield Trigger("reopen_cap", name, message)


def _long_hold(store: ThreadStore, name: str, longest: float) -> Iterator[Trigger]:
    held = held_rings(store.repository).read_unless_damaged(name)
    # A long turn has a trigger of its own.
    if held and held["why"] != IN_A_TURN and is_alive(held["process"]):
        seconds = time.time() - held["since"]
        if seconds >= longest:
            message = f"a ring for {name} has been held for {format_span(seconds)}: {held['why']}"
            yield Trigger("ring_failed", name, message)


def _orphaned_waits(store: ThreadStore, state: WatchState) -> Iterator[Trigger]:
    due = [(at, thread) for at, thread in state.threads if thread.wait and thread.wait.overdue]
    for worktree in dict.fromkeys(at for at, _ in due):
        # A wait is judged by its newest copy: another worktree may have snoozed or closed it.
        newest_here = [thread for at, thread in due if at is worktree]
        where = "" if worktree is store.repository else f"-C {shell_word(worktree.root)} "
        for check in Waits(ThreadStore(worktree, store.notify)).check_threads(
            newest_here, unattended=True
        ):
            if check.needs_attention:
                facts = f"{check.verdict}, owner {check.owner or 'unknown'}"
                heading = f"wait {check.id} is past its deadline ({facts})"
                why = f': "{one_line(check.why, 200)}"' if check.why else ""
                hint = f"gitthreads {where}check {shell_word(check.id)} --verbose"
                yield Trigger("orphaned_wait", check.id, one_line(heading) + why, hint)


def _release_and_log(
    store: ThreadStore,
    name: str,
    state: WatchState,
    roster: Roster,
    triggers: list[Trigger],
    released: list[Card],
) -> None:
    """Adds to `released` the cards it rang for, and to `triggers` the rings that failed."""
    log = WatchLog(store.repository)
    waiting = state.mail.released()
    with log.state.lock():
        last = log.state.read_unless_damaged(_LAST_TICK)
        rung = [card.id for card in waiting if last and card.id in last["rung"]]
        for to in dict.fromkeys(card.to for card in waiting if card.id not in rung):
            seat = state.seats.get(to)
            try:
                # The supervisor's own cards are in this tick's triggers.
                if seat and (seat.ring or seat.tmux) and to != name:
                    ring(store.repository, seat)
            except SeatRingError as error:
                message = f"{to} was not told of its released cards: {error}"
                triggers.append(Trigger("ring_failed", to, message))
            else:
                released += [card for card in waiting if card.to == to and card.id not in rung]
        seen = {f"seat {seat.name}": seat.liveness.value for seat in roster}
        seen |= {
            thread.id: plural(thread.entry_count, "entry", "entries") for _, thread in state.threads
        }
        moved = [f"released {card.id}" for card in released]
        moved += _changes(last["seen"], seen) if last else ["first tick"]
        parts = (
            f"{utc_time(time.time())} {name}",
            " ".join(f"{seat.name}={seat.liveness}" for seat in roster) or "no seats",
            f"moved: {first_few(moved, _MOST_NAMES) or 'nothing'}",
            f"buffered: {len(state.mail.held())}",
            " ".join(dict.fromkeys(trigger.kind for trigger in triggers)) or "quiet",
        )
        log.append(" | ".join(parts))
        rung += [card.id for card in released]
        log.state.write(_LAST_TICK, {"seen": seen, "rung": rung})


def _changes(before: dict[str, str], after: dict[str, str]) -> list[str]:
    changed = [f"{key} now {value}" for key, value in after.items() if before.get(key) != value]
    return changed + [f"{key} ended" for key in before if key not in after]


class WatchLog:
    """A line for each tick, and the `state` that one tick saves for the next."""

    def __init__(self, repository: Repository) -> None:
        self.state = Records(repository, "watch", "tick", {"seen": dict, "rung": list})
        self._path = os.path.join(self.state.folder, "watch.log")

    def append(self, line: str) -> None:
        """The caller holds `state.lock()`."""
        with file_errors("write", self._path):
            if os.path.exists(self._path) and os.path.getsize(self._path) > _ROTATE_BYTES:
                os.replace(self._path, self._path + ".1")
            with open(self._path, "ab") as file:
                file.write(one_line(line).encode() + b"\n")

    def lines(self) -> list[str]:
        data = read_file(self._path, 2 * _ROTATE_BYTES) or b""
        return data.decode("utf-8", "replace").splitlines()


def _learning_index(store: ThreadStore) -> tuple[list[str], list[str]]:
    """The review rules that bind and the newest LEARNINGS.md headings, and any read errors."""
    repository, book = store.repository, read_rulebook(store.index())
    ledger = ledger_path(repository)
    problems = [str(Problem(*one)) for one in book.troubles if one[0].endswith(ledger)]
    lines = [f"rule {name}: {one_line(rule)}" for name, rule in book.promoted]
    path = learnings_path(repository)
    try:
        headings = Outline(Lines(read_learnings(repository)).lines, range(0), path).headings
    except FileError as error:
        headings = []
        problems.append(str(error))
    if headings and [heading for heading in headings if heading.level == 1] == headings[:1]:
        del headings[0]  # the file's title
    lines += [f"{path}: {one_line(heading.text, 120)}" for heading in reversed(headings)]
    if len(lines) > _INDEX_LINES:
        lines[_INDEX_LINES - 1 :] = [f"and {len(lines) - _INDEX_LINES + 1} more"]
    return lines, problems
