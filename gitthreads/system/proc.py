"""What Linux's /proc says about running programs. On other systems nothing is found.

Any read can find nothing: a process may end, or be another user's. Hooks and writers ask this, and
importing psutil would take longer than their work.
"""

import os


def read(name: str) -> str:
    try:
        with open(f"/proc/{name}", "rb") as file:
            return os.fsdecode(file.read())
    except OSError:
        return ""


def stat(pid: int | str) -> list[str]:
    """The fields that follow the program's name, which may hold spaces and brackets."""
    return read(f"{pid}/stat").rpartition(")")[2].split()


def names(folder: str = "") -> list[str]:
    try:
        return os.listdir(f"/proc/{folder}")
    except OSError:
        return []


def target(link: str) -> str:
    try:
        return os.readlink(f"/proc/{link}")
    except OSError:
        return ""


class Running:
    def __init__(self, pid: str) -> None:
        self._pid = pid
        self.words = read(f"{pid}/cmdline").split("\0")

    def has_open(self, location: str) -> bool:
        folder = f"{self._pid}/fd"
        return any(target(f"{folder}/{number}") == location for number in names(folder))

    @property
    def name(self) -> str:
        return read(f"{self._pid}/comm").strip()

    @property
    def started_us(self) -> bool:
        pid = str(os.getppid())
        while pid not in (self._pid, "0"):
            pid = _parent(pid)
        return pid == self._pid

    @property
    def children(self) -> list["Running"]:
        return [Running(pid) for pid in pids() if _parent(pid) == self._pid]


def running_in(folder: str, program: str) -> list[Running]:
    here = (Running(pid) for pid in pids() if target(f"{pid}/cwd") == folder)
    return [process for process in here if process.name == program]


def pids() -> list[str]:
    return [name for name in names() if name.isdigit()]


def _parent(pid: str) -> str:
    fields = stat(pid)
    return fields[1] if fields else "0"
