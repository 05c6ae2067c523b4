"""Recognising a process by its identity: its pid and its start time, because pids are reused.

A seat's hooks ask this at every prompt, and importing psutil takes longer than Python's own
start-up. So on Linux the answers come straight from /proc.
"""

import os
import sys
import time
from collections.abc import Iterator

from gitthreads.system import proc

_LINUX = sys.platform == "linux"


def identity_of(pid: int) -> str:
    """Empty if there is no such process, or only its zombie.

    Stored records hold this text and other releases compare it, so its form must not change.
    """
    if _LINUX:
        # Ticks since boot, which setting the clock does not shift.
        fields = proc.stat(pid)
        return f"{pid} {fields[19]}@{_boot()}" if fields and fields[0] not in "ZX" else ""
    import psutil

    try:
        process = psutil.Process(pid)
        if process.status() in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD):
            return ""
        return " ".join([str(pid), *time.asctime(time.gmtime(process.create_time())).split()])
    except psutil.Error:
        return ""


def user_id() -> int:
    return os.getuid()


def pid_of(identity: str) -> int:
    """0 for an empty or damaged identity."""
    digits = identity.partition(" ")[0]
    return int(digits) if digits.isdecimal() and len(digits) < 10 else 0


def is_alive(identity: str) -> bool:
    pid = pid_of(identity)
    return pid > 0 and identity_of(pid) == identity


def is_hidden(identity: str, sandboxes: tuple[str, ...]) -> bool:
    """Whether we are in a sandbox with its own pids, and this process began before it did.

    `sandboxes` are the names that a sandbox's first process may have.
    """
    ticks, _, boot = identity.partition(" ")[2].partition("@")
    first = proc.stat(1)
    if not (first and ticks.isdecimal() and boot == _boot() and int(ticks) <= int(first[19])):
        return False
    if is_alive(identity):  # it began inside, in the same hundredth of a second
        return False
    # A restarted container looks the same, but there the older processes really are gone.
    return os.getsid(0) == 0 or proc.read("1/comm").startswith(sandboxes)


def lineage(pid: int) -> Iterator[tuple[str, list[str]]]:
    """The identity and command line of a process, then of its parent, and so on."""
    while pid and (identity := identity_of(pid)):
        words, pid = _command_and_parent(pid)
        yield identity, words


def _command_and_parent(pid: int) -> tuple[list[str], int]:
    if _LINUX:
        fields = proc.stat(pid)
        return proc.read(f"{pid}/cmdline").rstrip("\0").split("\0"), int(fields[1]) if fields else 0
    import psutil

    try:
        facts = psutil.Process(pid).as_dict(["cmdline", "ppid"])
    except psutil.Error:
        return [], 0
    return facts["cmdline"] or [], facts["ppid"] or 0


def _boot() -> str:
    return proc.read("sys/kernel/random/boot_id").strip()
