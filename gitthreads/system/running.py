"""Which programs are running in a folder. Only Linux tells; elsewhere none is found.

Writers ask this, and importing psutil would take longer than the write.
"""

import os

from gitthreads.system import proc


class Running:
    def __init__(self, pid: str) -> None:
        self._pid = pid
        self.words = proc.read(f"{pid}/cmdline").split("\0")

    def has_open(self, location: str) -> bool:
        folder = f"{self._pid}/fd"
        return any(proc.target(f"{folder}/{number}") == location for number in proc.names(folder))

    @property
    def name(self) -> str:
        return proc.read(f"{self._pid}/comm").strip()

    @property
    def started_us(self) -> bool:
        pid = str(os.getppid())
        while pid not in (self._pid, "0"):
            pid = _parent(pid)
        return pid == self._pid

    @property
    def children(self) -> list["Running"]:
        return [Running(pid) for pid in _pids() if _parent(pid) == self._pid]


def running_in(folder: str, program: str) -> list[Running]:
    here = (Running(pid) for pid in _pids() if proc.target(f"{pid}/cwd") == folder)
    return [process for process in here if process.name == program]


def _pids() -> list[str]:
    return [name for name in proc.names() if name.isdigit()]


def _parent(pid: str) -> str:
    fields = proc.stat(pid)
    return fields[1] if fields else "0"
