"""Arming, listing and stopping heartbeats. beat.py is the process that each one runs."""

import os
import time
from dataclasses import dataclass
from shutil import which

from gitthreads.errors import FileError, ThreadError, UsageError
from gitthreads.git.repository import Repository
from gitthreads.model import Results
from gitthreads.system import processes
from gitthreads.system.identity import is_alive, pid_of
from gitthreads.text import shell_word
from gitthreads.watch.beat import heartbeat_records
from gitthreads.watch.records import Fields, is_hidden

LONGEST_LIFE = 24 * 3600


@dataclass(frozen=True, kw_only=True)
class Heartbeat:
    """`armed` is false once its process is gone. `log` holds the last run's output.

    `hidden` is true in a sandbox that cannot see the process, which is then taken to be armed.
    """

    label: str
    seat: str
    command: tuple[str, ...]
    interval_seconds: float
    expires_at: str
    pid: int
    armed: bool
    last_exit: int | None
    log: str
    hidden: bool = False

    def to_json(self) -> dict[str, object]:
        return {**vars(self), "command": list(self.command)}


class HeartbeatList(Results[Heartbeat]):
    """Heartbeats, with the records that could not be read."""


class Heartbeats:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._records = heartbeat_records(repository)

    def all(self, errors: list[FileError]) -> list[Heartbeat]:
        return [self._to_heartbeat(record) for record in self._records.read_all(errors)]

    def arm(
        self, label: str, seat: str, command: list[str], interval: float, life: float
    ) -> Heartbeat:
        _check_arguments(command, interval, life)
        with self._records.lock():
            old = self._records.read_unless_damaged(label)
            if old and old["seat"] != seat and is_alive(old["process"]):
                raise ThreadError(
                    f"the heartbeat {label} belongs to {old['seat']}",
                    hint="choose another label, or run "
                    f"`gitthreads heartbeat --stop {shell_word(label)}`",
                )
            # It exits unless the record names it, once the lock is released.
            common_dir = self._repository.common_dir
            process = processes.start_detached("gitthreads.watch.beat", common_dir, label)
            record = {
                "label": label,
                "seat": seat,
                "command": command,
                "folder": os.getcwd(),
                "interval": float(interval),
                "expires": time.time() + life,
                "process": process,
                # Let a run in progress finish: it may be the one that is arming this.
                "running": old["running"] if old else "",
                "last_exit": -1,
            }
            self._records.write(label, record)
            if old:
                processes.end_group(old["process"])
        return self._to_heartbeat(record)

    def stop(self, label: str) -> Heartbeat:
        """Returns the heartbeat as it was found."""
        with self._records.lock():
            record = self._records.read(label)
            if record is None:
                hint = "see them with `gitthreads heartbeat --list`"
                raise ThreadError(f"no heartbeat is labelled {label}", hint=hint)
            found = self._to_heartbeat(record)
            self._records.remove(label, "log")
            processes.end_group(record["process"])
            if not processes.leads_our_group(record["running"]):  # which may be our caller
                processes.end_group(record["running"])
        return found

    def _to_heartbeat(self, record: Fields) -> Heartbeat:
        hidden = is_hidden(record["process"]) and time.time() < record["expires"]
        return Heartbeat(
            label=record["label"],
            seat=record["seat"],
            command=tuple(record["command"]),
            interval_seconds=record["interval"],
            expires_at=utc_time(record["expires"]),
            pid=pid_of(record["process"]),
            armed=hidden or is_alive(record["process"]),
            hidden=hidden,
            last_exit=None if record["last_exit"] < 0 else record["last_exit"],
            log=self._records.path(record["label"], "log"),
        )


def utc_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _check_arguments(command: list[str], interval: float, life: float) -> None:
    if life > LONGEST_LIFE:
        raise UsageError("a heartbeat lasts 24h at most", hint="arm it again before it expires")
    if interval >= life:
        raise UsageError(
            "the heartbeat would expire before its first run", hint="use a shorter interval"
        )
    if not command:
        raise UsageError("a heartbeat needs a command", hint="give it after `--`")
    if not which(command[0]):
        raise UsageError(
            f"no such program: {command[0]}",
            hint="the command runs without a shell; for one, give `-- sh -c 'COMMAND'`",
        )
