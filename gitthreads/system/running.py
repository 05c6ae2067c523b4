"""Which programs are running in a folder. Only Linux tells; elsewhere none is found.

Writers ask this, and importing psutil would take longer than the write.
"""

import os


class Running:
    def __init__(self, pid: str) -> None:
        self._pid = pid
        self.words = _read(pid, "cmdline").split("\0")

    def has_open(self, location: str) -> bool:
        folder = f"/proc/{self._pid}/fd"
        return any(_target(f"{folder}/{number}") == location for number in _names(folder))

    @property
    def name(self) -> str:
        return _read(self._pid, "comm").strip()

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
    here = (Running(pid) for pid in _pids() if _target(f"/proc/{pid}/cwd") == folder)
    return [process for process in here if process.name == program]


def _pids() -> list[str]:
    return [name for name in _names("/proc") if name.isdigit()]


def _parent(pid: str) -> str:
    fields = _read(pid, "stat").rpartition(")")[2].split()
    return fields[1] if fields else "0"


# A process may end, or belong to another user, so each of these can find nothing.


def _names(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _target(link: str) -> str:
    try:
        return os.readlink(link)
    except OSError:
        return ""


def _read(pid: str, name: str) -> str:
    try:
        with open(f"/proc/{pid}/{name}", "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""
