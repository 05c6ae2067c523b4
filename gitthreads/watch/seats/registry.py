"""Seats: how to wake an agent on this machine, and how to start it again."""

import contextlib
import os
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import IO

from gitthreads.config.environment import with_author
from gitthreads.errors import FileError, ThreadError, UsageError
from gitthreads.git.repository import Repository
from gitthreads.system import processes
from gitthreads.system.identity import identity_of, is_alive
from gitthreads.text import one_line, shell_word
from gitthreads.watch.errors import StartError
from gitthreads.watch.records import Records
from gitthreads.watch.seats.tmux import Pane, Tmux, TmuxError, checked_target, current_socket
from gitthreads.watch.seats.turns import known_agent, note_agent, turn_records

REOPEN_CAP = 3
RING_SECONDS = 10.0
# A start command that is still running after this long is taken to be the agent itself.
_START_SECONDS = 2.0
_NAME_LIMIT = 200
_NO_PANE = {"tmux": "", "tmux_socket": "", "tmux_server": ""}
_SHAPE = {"name": str, "ring": str, "start": str, "worktree": str, "reopens": int}
_SHAPE |= dict.fromkeys(_NO_PANE, str)


@dataclass(frozen=True, kw_only=True)
class Seat:
    """`ring` and `start` are shell commands, or empty. They run in `worktree`.

    `tmux` names the pane that is rung in place of a command. For a pane's id, `tmux_server` is
    the server's process.
    """

    name: str
    ring: str
    start: str
    worktree: str
    reopens: int
    tmux: str = ""
    tmux_socket: str = ""
    tmux_server: str = ""

    def to_json(self) -> dict[str, object]:
        return {
            key: None if it == "" else it for key, it in vars(self).items() if key != "tmux_server"
        }


def checked_name(name: str, subject: str = "a seat's name") -> str:
    name = name.strip()
    if not name or not name.isprintable() or len(name) > _NAME_LIMIT:
        raise UsageError(
            f"{subject} must be one printable line of 1 to {_NAME_LIMIT} characters",
            hint="use a short word, such as worker",
        )
    return name


class Seats:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._records = Records(repository, "seats", "seat", _SHAPE)

    def all(self, errors: list[FileError]) -> dict[str, Seat]:
        return {record["name"]: Seat(**record) for record in self._records.read_all(errors)}

    def find(self, name: str) -> Seat | None:
        record = self._records.read(name)
        return Seat(**record) if record else None

    def get(self, name: str) -> Seat:
        if seat := self.find(name):
            return seat
        raise ThreadError(
            f"{name} has no seat on this machine",
            hint=f"see `gitthreads roster`, or run `gitthreads seat register {shell_word(name)}`",
        )

    def register(
        self, name: str, ring: str | None, start: str | None, tmux: str | None, socket: str | None
    ) -> Seat:
        if ring and tmux:
            raise UsageError("a seat has one ring", hint="give --tmux or --ring, not both")
        if socket and not tmux:
            raise UsageError("a tmux socket needs a pane", hint="give --tmux TARGET too")
        pane = _pane_fields(tmux, socket) if tmux else _NO_PANE
        with self._records.lock():
            old = self._records.read_unless_damaged(name) or {}
            if tmux:
                ring = ""
            elif old and tmux is None and not ring:
                pane = {key: old[key] for key in _NO_PANE}
            lineage = known_agent(self._repository, name)["lineage"]
            if tmux and lineage and not is_alive(lineage[0]):
                note_agent(self._repository, name, [])  # the pane has a new agent
            seat = Seat(
                name=name,
                ring=old.get("ring", "") if ring is None else ring.strip(),
                start=old.get("start", "") if start is None else start.strip(),
                worktree=self._repository.root,
                # An agent that registers as it starts must not reset its own count.
                reopens=old.get("reopens", 0),
                **pane,
            )
            return self._save(seat)

    def leave(self, name: str) -> Seat:
        seat = self.get(name)
        with self._records.lock():
            self._records.remove(name, "turn", "agent", "log")
            if not os.listdir(self._records.folder):  # hooks skip turns when the folder is absent
                os.rmdir(self._records.folder)
        return seat

    def reset(self, name: str) -> Seat:
        self.get(name)
        with self._records.lock():
            return self._save(replace(self.get(name), reopens=0))

    def run_ring(self, seat: Seat) -> str | None:
        """Run the ring command, which never gets a card's text. Returns the failure, if any."""
        try:
            # Not a pipe, which anything that the command leaves running would hold open.
            with tempfile.TemporaryFile() as output:
                status, identity = self._run(seat, seat.ring, output, RING_SECONDS)
                if status is None:
                    processes.end_group(identity)
                    return f"the ring command did not end within {RING_SECONDS:g} s"
                return _failure("ring", status, output) if status else None
        except OSError as error:
            return f"the ring command could not run: {error.strerror}"

    def reopen(self, name: str) -> Seat:
        """Count a reopen, then run the start command."""
        word = shell_word(name)
        with self._records.lock():
            seat = self.get(name)
            if not seat.start:
                hint = f"give one with `gitthreads seat register {word} --start CMD`"
                raise ThreadError(f"{name} has no start command", hint=hint)
            if seat.reopens >= REOPEN_CAP:
                raise ThreadError(
                    f"{name} has been reopened {seat.reopens} times, which is the cap",
                    hint=f"a person finds the cause, then runs `gitthreads seat reset {word}`",
                )
            seat = self._save(replace(seat, reopens=seat.reopens + 1))
        started = time.time()
        with open(self._records.path(name, "log"), "w+b") as output:
            if status := self._run(seat, seat.start, output, _START_SECONDS)[0]:
                raise StartError(
                    _failure("start", status, output),
                    hint=f"that was reopen {seat.reopens} of {REOPEN_CAP}; "
                    f"change the command with `gitthreads seat register {word} --start CMD`",
                )
        with self._records.lock():
            # What was known of the old agent is past, unless the new one's hooks have run.
            if known_agent(self._repository, name)["seen"] < started:
                note_agent(self._repository, name, [])
        return seat

    @contextlib.contextmanager
    def turn(self, name: str) -> Iterator[None]:
        self.get(name)
        turns = turn_records(self._repository)
        own = {"process": identity_of(os.getpid()), "since": time.time()}
        with turns.lock():
            held = turns.read_unless_damaged(name)
            if not (held and is_alive(held["process"])):  # else it is nested
                turns.write(name, own)
                note_agent(self._repository, name, [])
        finished = False
        try:
            yield
            finished = True
        finally:
            with turns.lock():
                if turns.read_unless_damaged(name) == own:
                    if finished:
                        turns.remove(name)
                    else:  # an exception counts as a death, even if this process lives on
                        turns.write(name, own | {"process": ""})

    def _save(self, seat: Seat) -> Seat:
        self._records.write(seat.name, vars(seat))
        return seat

    def _run(
        self, seat: Seat, command: str, output: IO[bytes], seconds: float
    ) -> tuple[int | None, str]:
        """Returns (exit status, ""), or (None, process identity) if it outlasts `seconds`."""
        folder = seat.worktree if os.path.isdir(seat.worktree) else self._repository.root
        child = processes.start_shell(command, folder, with_author(seat.name), output)
        # A thread waits, so that a command which outlasts this call leaves no zombie.
        reaper = threading.Thread(target=child.wait, daemon=True)
        reaper.start()
        reaper.join(seconds)
        if child.returncode is None:
            return None, identity_of(child.pid)
        return processes.shell_status(child.returncode), ""


def _pane_fields(target: str, socket: str | None) -> dict[str, str]:
    target, server = checked_target(target), ""
    socket = os.path.abspath(socket) if socket else current_socket()
    if target.startswith("%"):  # a name may be of a session that is yet to start
        if not (panes := Tmux(socket).panes(target)):
            raise ThreadError(f"no tmux pane {target}", hint="see `tmux list-panes -a`")
        server = panes[0].server
    return {"tmux": target, "tmux_socket": socket, "tmux_server": server}


def _failure(kind: str, status: int, output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - 1000))
    tail = output.read()
    last_line = one_line(tail.decode("utf-8", "replace").strip().rpartition("\n")[2], 200)
    return f"the {kind} command exited {status}" + (f": {last_line}" if last_line else "")


class GoneError(TmuxError):
    """The pane has closed, or the agent has left it."""


def pane_of(repository: Repository, seat: Seat) -> Pane:
    """The seat's tmux pane, if its agent is still in it."""
    lineage = known_agent(repository, seat.name)["lineage"]
    panes = Tmux(seat.tmux_socket).panes(seat.tmux)
    if seat.tmux_server:  # a new server gives the same ids to other panes
        panes = [pane for pane in panes if pane.server == seat.tmux_server]
    if not panes:
        raise GoneError(f"no tmux pane {seat.tmux}")
    own = [pane for pane in panes if pane.process in lineage]
    if own and not is_alive(lineage[0]):
        raise GoneError("its agent has exited")
    if len(own or panes) > 1:
        raise TmuxError(
            f"{seat.tmux} names {len(panes)} tmux panes",
            hint="register the seat with --tmux SESSION:WINDOW.PANE",
        )
    return (own or panes)[0]
