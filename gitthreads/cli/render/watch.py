"""Printing the roster, a heartbeat and a tick."""

import time
from datetime import timedelta

from gitthreads.cli.render.output import console, on_terminal, say
from gitthreads.text import one_line, plural, shell_word
from gitthreads.times import format_span, instant, parse_duration
from gitthreads.watch.heartbeats import Heartbeat
from gitthreads.watch.roster import Roster, SeatState
from gitthreads.watch.tick import Tick

_STYLES = {"working": "green", "between_ticks": "cyan", "unreachable": "red", "unknown": "yellow"}


def show_roster(roster: Roster) -> None:
    if not on_terminal():
        say("\n".join(map(_seat_line, roster)))
        return
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, collapse_padding=True, header_style="bold")
    table.add_column("Seat", overflow="fold")
    table.add_column("Liveness")
    for heading in ("Threads", "Waits", "Unread", "Last entry"):
        table.add_column(heading, justify="right", no_wrap=True)
    for seat in roster:
        state = Text.assemble((seat.liveness, _STYLES[seat.liveness]), (f" ({seat.reason})", "dim"))
        unread = f"{seat.unread} (+{seat.buffered})" if seat.buffered else str(seat.unread)
        counts = str(len(seat.threads)), str(len(seat.waits)), unread
        table.add_row(Text(one_line(seat.name)), state, *counts, _last_entry(seat))
    console().print(table)


def heartbeat_line(beat: Heartbeat) -> str:
    seconds = beat.interval_seconds
    is_round = parse_duration(format_span(seconds)) == timedelta(seconds=seconds)
    state = f"every {format_span(seconds) if is_round else f'{seconds:g}s'} until {beat.expires_at}"
    state += ", but this sandbox cannot see its process" if beat.hidden else ""
    last = "" if beat.last_exit is None else f", last exit {beat.last_exit}"
    command = one_line(" ".join(map(shell_word, beat.command)), 200)
    return (
        f"{beat.label} ({beat.seat}): {state if beat.armed else 'not running'}{last}\n  {command}"
    )


def tick_text(tick: Tick) -> str:
    lines = ["Needs attention:", *(f"- {trigger.message}" for trigger in tick.triggers)]
    if hints := dict.fromkeys(trigger.hint for trigger in tick.triggers if trigger.hint):
        lines += ["", "Next:", *(f"- `{one_line(hint)}`" for hint in hints)]
    if tick.learning_index:
        lines += ["", "Learning index:", *(f"- {line}" for line in tick.learning_index)]
    return "\n".join(lines)


def _seat_line(seat: SeatState) -> str:
    facts = [
        plural(len(seat.threads), "thread"),
        plural(len(seat.waits), "wait"),
        f"{seat.unread} unread",
        *([f"{seat.buffered} buffered"] if seat.buffered else []),
        f"last entry {_last_entry(seat)}",
    ]
    return f"{one_line(seat.name)}: {seat.liveness} ({seat.reason}); {', '.join(facts)}"


def _last_entry(seat: SeatState) -> str:
    if seat.last_entry is None:
        return "none"
    return f"{format_span(time.time() - instant(seat.last_entry))} ago"
