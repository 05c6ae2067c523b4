"""Naming a process so that a later one with the same pid is not taken for it."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_SHELLS = {"sh", "ash", "bash", "dash", "fish", "ksh", "mksh", "zsh", "csh", "tcsh"}
_LAUNCHERS = {"env", "git", "timeout", "uv", "uvx"}
_GRACE_SECONDS = 2.0


class Process:
    """A living process. `identity` is its pid and start time, as records hold it."""

    def __init__(self, pid: int, started: str, parent: int, words: list[str]) -> None:
        self.identity = f"{pid} {started}"
        self.parent = parent
        self.words = words

    @property
    def is_wrapper(self) -> bool:
        """Whether it only runs a command for its parent, which an interactive shell does not."""
        program, *arguments = self.words or [""]
        name = os.path.basename(program).lstrip("-")
        runs_something = any(word and not word.startswith("-") for word in arguments)
        return name in _LAUNCHERS or (name in _SHELLS and runs_something)


def find(pid: int) -> Process | None:
    """None when there is no such process, or only its zombie."""
    return from_proc(pid) if os.path.exists("/proc/self/stat") else from_ps(pid)


def identity_of(pid: int) -> str:
    """Empty for a process that has ended."""
    process = find(pid)
    return process.identity if process else ""


def pid_of(identity: str) -> int:
    digits = identity.partition(" ")[0]
    return int(digits) if digits.isdecimal() and len(digits) < 10 else 0


def is_alive(identity: str) -> bool:
    pid = pid_of(identity)
    return pid > 0 and identity_of(pid) == identity


def ancestors() -> Iterator[Process]:
    pid = os.getppid()
    while pid and (process := find(pid)):
        yield process
        pid = process.parent


def end_group(identity: str) -> None:
    """End a process and its group, if the leader is still the one that was recorded."""
    import contextlib
    import signal
    import time

    if not is_alive(identity):
        return
    with contextlib.suppress(ProcessLookupError, PermissionError):
        for signal_number in (signal.SIGTERM, signal.SIGKILL):
            os.killpg(pid_of(identity), signal_number)
            deadline = time.monotonic() + _GRACE_SECONDS
            while is_alive(identity) and time.monotonic() < deadline:
                time.sleep(0.01)


def shell_status(returncode: int) -> int:
    """A child's exit status as a shell gives it: 128 plus the signal that killed it."""
    return returncode if returncode >= 0 else 128 - returncode


def from_proc(pid: int) -> Process | None:
    try:
        # The name before the last parenthesis may hold spaces and parentheses of its own.
        state, parent, *rest = _read(f"/proc/{pid}/stat").rpartition(")")[2].split()
        words = _read(f"/proc/{pid}/cmdline").split("\0")
    except (OSError, ValueError):
        return None
    if state in "ZX":
        return None
    # The start time counts from boot, so it needs the boot's id.
    boot_file = "/proc/sys/kernel/random/boot_id"
    boot = _read(boot_file).strip() if os.access(boot_file, os.R_OK) else ""
    return Process(pid, f"{rest[17]}@{boot}", int(parent), words)


def from_ps(pid: int) -> Process | None:
    import subprocess

    fields = subprocess.run(
        ["ps", "-ww", "-o", "state=", "-o", "ppid=", "-o", "lstart=", "-o", "args=", f"-p{pid}"],
        env={"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},  # the same words for every caller
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    ).stdout.split()
    if len(fields) < 7 or fields[0].startswith("Z"):
        return None
    return Process(pid, " ".join(fields[2:7]), int(fields[1]), fields[7:])


def _read(path: str) -> str:
    with open(path, "rb") as file:
        return os.fsdecode(file.read())
