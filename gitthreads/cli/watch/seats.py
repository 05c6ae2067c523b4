"""seat, heartbeat, roster and tick."""

import argparse
import time
from datetime import timedelta

from gitthreads.cli.common import report_problems, say_laid_out
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import console, on_terminal, remark, say, say_json, say_result
from gitthreads.cli.watch.cards import add_seat_flag, open_watch
from gitthreads.config.environment import with_author
from gitthreads.errors import UsageError
from gitthreads.system.processes import run_in_foreground
from gitthreads.text import one_line, plural, shell_word
from gitthreads.times import format_span, instant, parse_duration
from gitthreads.watch.heartbeats import Heartbeat
from gitthreads.watch.roster import Roster, SeatState
from gitthreads.watch.seats.registry import REOPEN_CAP, Seat
from gitthreads.watch.seats.rings import RING_TEXT
from gitthreads.watch.tick import Tick

_STYLES = {"working": "green", "between_ticks": "cyan", "unreachable": "red", "unknown": "yellow"}


def declare_seat(parser: Parser) -> None:
    def subcommand(name: str, summary: str) -> Parser:
        command = parser.subcommand(name, summary)
        command.add_argument("name", metavar="NAME", help="the seat's GITTHREADS_AUTHOR")
        return command

    example = "seat register worker --tmux worker"
    parser.show_examples(example)
    register = subcommand("register", "add a seat, or change its commands")
    register.add_argument("--tmux", metavar="TARGET", help="SESSION[:WINDOW[.PANE]], or a pane id")
    register.add_argument("--tmux-socket", metavar="PATH", help="default: the one tmux uses here")
    register.add_argument("--ring", metavar="CMD", help="a shell command that wakes it instead")
    register.add_argument("--start", metavar="CMD", help="a shell command that starts it again")
    register.runs(_register, example)
    ring = subcommand("ring", "wake a seat, as soon as it is between turns")
    ring.add_argument("--text", default=RING_TEXT, help=f"what to type (default: {RING_TEXT})")
    ring.runs(_ring, "seat ring worker")
    subcommand("leave", "remove a seat, and stop its heartbeats").runs(_leave, "seat leave worker")
    turn = subcommand("turn", "run a command as one turn of a seat")
    _add_command(turn)
    turn.runs(_turn, "seat turn worker -- ./agent --once", json=False)
    reopen = subcommand("reopen", "run an unreachable seat's start command")
    reopen.runs(_reopen, "seat reopen worker")
    subcommand("reset", "give a seat its three reopens back").runs(_reset, "seat reset worker")


def declare_heartbeat(parser: Parser) -> None:
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--label", metavar="L", help="start a heartbeat, or replace this one")
    action.add_argument("--list", action="store_true", help="list the heartbeats")
    action.add_argument("--stop", metavar="L", help="end one, and any run in progress")
    parser.add_argument("--interval", metavar="SPAN", default="10m", help="default: 10m")
    parser.add_argument("--expires", metavar="SPAN", default="24h", help="default and maximum: 24h")
    add_seat_flag(parser)
    _add_command(parser)
    parser.runs(
        _heartbeat,
        "heartbeat --interval 10m --label night -- gitthreads seat ring worker",
        "heartbeat --stop night",
    )


def declare_roster(parser: Parser) -> None:
    parser.runs(_roster, "roster")


def declare_tick(parser: Parser) -> None:
    add_seat_flag(parser)
    parser.add_argument(
        "--max-turn", metavar="SPAN", default="30m", help="report a longer turn (default: 30m)"
    )
    parser.add_argument("--log", action="store_true", help="show the watch log, and do not tick")
    parser.runs(_tick, "tick --as reviewer", "tick --log")


def _add_command(parser: Parser) -> None:
    # Any other nargs drops a `--` that belongs to the command.
    about = "last: -- and then a program with its arguments"
    parser.add_argument("command", metavar="CMD", nargs=argparse.REMAINDER, help=about)


def _command(arguments: Arguments) -> list[str]:
    words: list[str] = arguments.command
    words = words[1:] if words[:1] == ["--"] else words
    if not words or words[0].startswith("-"):
        raise UsageError("a command is needed", hint="give it last, after `--`")
    return words


def _report(arguments: Arguments, seat: Seat, outcome: str) -> int:
    say_result(arguments.json, {"seat": seat.to_json()}, f"{seat.name}: {outcome}")
    return 0


def _register(arguments: Arguments) -> int:
    seat = open_watch().register(
        arguments.name,
        ring=arguments.ring,
        start=arguments.start,
        tmux=arguments.tmux,
        tmux_socket=arguments.tmux_socket,
    )
    can_ring = seat.ring or seat.tmux
    return _report(arguments, seat, "registered" if can_ring else "registered, with no ring")


def _ring(arguments: Arguments) -> int:
    why = open_watch().ring(arguments.name, arguments.text)
    outcome = f"will be rung later: {why}" if why else "rung"
    say_result(arguments.json, {"rung": not why, "held": why}, f"{arguments.name}: {outcome}")
    return 0


def _leave(arguments: Arguments) -> int:
    return _report(arguments, open_watch().leave(arguments.name), "left")


def _reopen(arguments: Arguments) -> int:
    seat = open_watch().reopen(arguments.name)
    return _report(arguments, seat, f"started (reopen {seat.reopens} of {REOPEN_CAP})")


def _reset(arguments: Arguments) -> int:
    return _report(arguments, open_watch().reset(arguments.name), f"{REOPEN_CAP} reopens left")


def _turn(arguments: Arguments) -> int:
    command = _command(arguments)
    with open_watch().turn(arguments.name):
        try:
            status, signalled = run_in_foreground(command, with_author(arguments.name))
        except OSError as error:
            remark(f"cannot run {command[0]}: {error.strerror}", "error")
            return 127
        # A signalled command has not finished its turn, even if it exits 0.
        if signalled:
            raise SystemExit(status)
    return status


def _heartbeat(arguments: Arguments) -> int:
    watch = open_watch()
    if arguments.label is None and arguments.command:
        raise UsageError("only --label takes a command", hint="see `gitthreads heartbeat --help`")
    if arguments.list:
        beats = watch.heartbeats()
        if arguments.json:
            problems = [problem.to_json() for problem in beats.problems]
            say_json({"heartbeats": [beat.to_json() for beat in beats], "problems": problems})
        elif beats:
            say_laid_out("\n".join(map(_heartbeat_line, beats)))
        elif on_terminal() and not beats.problems:
            remark("no heartbeat is armed")
        return report_problems(beats.problems)
    if arguments.stop is not None:
        beat = watch.stop(arguments.stop)
        outcome = "stopped" if beat.armed else "had already ended, and is now forgotten"
    else:
        beat = watch.arm(
            arguments.label,
            _command(arguments),
            interval=arguments.interval,
            expires=arguments.expires,
            name=arguments.name,
        )
        outcome = f"armed for {beat.seat} until {beat.expires_at}"
    say_result(arguments.json, {"heartbeat": beat.to_json()}, f"{beat.label}: {outcome}")
    return 0


def _roster(arguments: Arguments) -> int:
    roster = open_watch().roster()
    if arguments.json:
        problems = [problem.to_json() for problem in roster.problems]
        say_json({"seats": [seat.to_json() for seat in roster], "problems": problems})
    elif roster:
        _show_roster(roster)
    elif not roster.problems:
        remark("no seats; add one with `gitthreads seat register NAME`")
    return report_problems(roster.problems)


def _tick(arguments: Arguments) -> int:
    watch = open_watch()
    if arguments.log:
        lines = watch.log()
        if arguments.json:
            say_json({"log": lines})
        elif lines:
            say("\n".join(lines))
        return 0
    tick = watch.tick(arguments.name, max_turn=arguments.max_turn)
    if arguments.json:
        say_json(tick.to_json())
    elif tick.triggers:
        say_laid_out(_tick_text(tick))
    return 1 if tick.triggers else 0


def _show_roster(roster: Roster) -> None:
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


def _heartbeat_line(beat: Heartbeat) -> str:
    seconds = beat.interval_seconds
    is_round = parse_duration(format_span(seconds)) == timedelta(seconds=seconds)
    state = f"every {format_span(seconds) if is_round else f'{seconds:g}s'} until {beat.expires_at}"
    state += ", but this sandbox cannot see its process" if beat.hidden else ""
    last = "" if beat.last_exit is None else f", last exit {beat.last_exit}"
    command = one_line(" ".join(map(shell_word, beat.command)), 200)
    return (
        f"{beat.label} ({beat.seat}): {state if beat.armed else 'not running'}{last}\n  {command}"
    )


def _tick_text(tick: Tick) -> str:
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
