"""The process of one heartbeat: `python -m gitthreads.watch.beat COMMON_DIR LABEL`.

A program that is running during an upgrade launches this module by name, so keep the name.
"""

import os
import sys
import time
from subprocess import Popen

from gitthreads.config.environment import with_author
from gitthreads.git.repository import Repository
from gitthreads.system import processes
from gitthreads.system.identity import identity_of, is_alive
from gitthreads.watch.records import Fields, Records

_SHAPE = {
    "label": str,
    "seat": str,
    "command": list,
    "folder": str,
    "interval": float,
    "expires": float,
    "process": str,
    "running": str,
    "last_exit": int,  # negative until a run has ended
}
_POLL_SECONDS = 1.0
_CANNOT_RUN = 127


def heartbeat_records(repository: Repository) -> Records:
    return Records(repository, "heartbeats", "heartbeat", _SHAPE)


class _Scheduler:
    def __init__(self, records: Records, label: str, identity: str) -> None:
        self._records = records
        self._label = label
        self._identity = identity
        self._child: Popen[bytes] | None = None
        self._due = 0.0

    def run(self) -> None:
        # A deleted repository ends its heartbeats.
        while os.path.isdir(self._records.folder):
            # Start and record a run under one lock, so that `stop` and `arm` cannot miss it.
            with self._records.lock():
                record = self._records.read_unless_damaged(self._label)
                if record is None or record["process"] != self._identity:
                    return
                if time.time() >= record["expires"]:
                    processes.end_group(record["running"])
                    self._records.remove(self._label, "log")
                    return
                self._step(record)
            # Poll the wall clock: a long sleep would not count time spent suspended.
            wake = min(self._due, record["expires"])
            time.sleep(min(_POLL_SECONDS, max(0.0, wake - time.time())))

    def _step(self, record: Fields) -> None:
        before, now = dict(record), time.time()
        if self._child and (status := self._child.poll()) is not None:
            record["last_exit"], self._child = processes.shell_status(status), None
        if now >= self._due:
            if self._due and not is_alive(record["running"]):
                self._start(record)
            self._due = now + record["interval"]
        if record != before:
            self._records.write(self._label, record)

    def _start(self, record: Fields) -> None:
        environment = with_author(record["seat"])
        with open(self._records.path(self._label, "log"), "wb") as output:
            try:
                self._child = processes.start_group(
                    record["command"], record["folder"], environment, output
                )
            except OSError as error:
                output.write(os.fsencode(f"{error}\n"))
                record["last_exit"] = _CANNOT_RUN
            else:
                record["running"] = identity_of(self._child.pid)


if __name__ == "__main__":
    common_dir, label = sys.argv[1:]
    processes.detach()
    records = heartbeat_records(Repository(common_dir, common_dir))
    _Scheduler(records, label, identity_of(os.getpid())).run()
