"""Starting, recognising and ending processes that outlive the one that started them.

A process is recorded by its identity: its pid and its start time, because pids are reused.
"""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import IO

_GRACE_SECONDS = 2.0
_BOOT_ID = "/proc/sys/kernel/random/boot_id"


def identity_of(pid: int) -> str:
    """Empty if there is no such process, or only its zombie.

    Stored records hold this text and other releases compare it, so its form must not change.
    """
    import psutil  # as slow to import as Python is to start, and reading cards does not need it

    try:
        process = psutil.Process(pid)
        if process.status() in (psutil.STATUS_ZOMBIE, psutil.STATUS_DEAD):
            return ""
        started = process.create_time()
    except psutil.Error:
        return ""
    if not psutil.LINUX:
        return " ".join([str(pid), *time.asctime(time.gmtime(started)).split()])
    # On Linux, setting the clock shifts create_time. The ticks since boot stay the same.
    ticks = round((started - psutil.boot_time()) * os.sysconf("SC_CLK_TCK"))
    try:
        with open(_BOOT_ID, encoding="ascii") as file:
            return f"{pid} {ticks}@{file.read().strip()}"
    except OSError:
        return f"{pid} {ticks}@"


def pid_of(identity: str) -> int:
    """0 for an empty or damaged identity."""
    digits = identity.partition(" ")[0]
    return int(digits) if digits.isdecimal() and len(digits) < 10 else 0


def is_alive(identity: str) -> bool:
    pid = pid_of(identity)
    return pid > 0 and identity_of(pid) == identity


def ancestors() -> Iterator[tuple[str, list[str]]]:
    """The identity and command line of our parent, then of its parent, and so on."""
    import psutil

    pid = os.getppid()
    with contextlib.suppress(psutil.Error):
        while pid and (identity := identity_of(pid)):
            facts = psutil.Process(pid).as_dict(["cmdline", "ppid"])
            yield identity, facts["cmdline"] or []
            pid = facts["ppid"]


def start_group(
    command: Sequence[str], folder: str, environment: Mapping[str, str], output: IO[bytes]
) -> subprocess.Popen[bytes]:
    """Start a command with no input or terminal, as the leader of a new process group."""
    return subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        start_new_session=True,
    )


def start_shell(
    script: str, folder: str, environment: Mapping[str, str], output: IO[bytes]
) -> subprocess.Popen[bytes]:
    return start_group(["/bin/sh", "-c", script], folder, environment, output)


def leads_our_group(identity: str) -> bool:
    return pid_of(identity) == os.getpgrp()


def end_group(identity: str) -> None:
    """End a process and its group, if the leader is still the one that was recorded."""
    if not is_alive(identity):
        return
    with contextlib.suppress(ProcessLookupError, PermissionError):
        for signal_number in (signal.SIGTERM, signal.SIGKILL):
            os.killpg(pid_of(identity), signal_number)
            deadline = time.monotonic() + _GRACE_SECONDS
            while is_alive(identity) and time.monotonic() < deadline:
                time.sleep(0.01)


def detach() -> None:
    """Carry on in the background. The parent sees an exit, and our identity on standard output."""
    if os.fork():
        os._exit(0)
    os.setsid()
    print(identity_of(os.getpid()), flush=True)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)


def run_in_foreground(command: Sequence[str], environment: Mapping[str, str]) -> tuple[int, bool]:
    """Run a command, forwarding signals to it. Returns its status, and whether a signal came."""
    received: list[int] = []
    child = None

    def forward(number: int, _: object) -> None:
        received.append(number)
        if child:
            child.send_signal(number)

    signal.signal(signal.SIGINT, lambda *_: None)  # the terminal sends it to the command too
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, forward)
    child = subprocess.Popen(command, env=environment)
    if received:  # while it was starting
        child.send_signal(received[0])
    status = shell_status(child.wait())
    return status, bool(received) or 128 < status < 128 + signal.NSIG


def shell_status(returncode: int) -> int:
    """A child's exit status as a shell gives it: 128 plus the signal that killed it."""
    return returncode if returncode >= 0 else 128 - returncode
