"""Starting and ending processes that outlive the one that started them."""

import contextlib
import os
import signal
import subprocess
import sys
import termios
import time
from collections.abc import Mapping, Sequence
from typing import IO

from gitthreads.errors import FileError
from gitthreads.system.identity import identity_of, is_alive, pid_of

_GRACE_SECONDS = 2.0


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


def module_command(module: str) -> list[str]:
    """Run it in `/`, so that a relative PYTHONPATH names none of a repository's files either."""
    flags = sys.flags
    inherited = {"-E": flags.ignore_environment, "-s": flags.no_user_site}
    # -P keeps the current folder off the import path.
    return [sys.executable, "-P", *filter(inherited.get, inherited), "-m", module]


def start_detached(module: str, *arguments: str) -> str:
    """Run a module of ours that calls `detach`, and return its identity."""
    started = subprocess.run(
        [*module_command(module), *arguments],
        cwd="/",
        stdin=subprocess.DEVNULL,
        capture_output=True,
        errors="replace",
    )
    if not is_alive(identity := started.stdout.strip().rpartition("\n")[2]):
        cause = started.stderr.strip().rpartition("\n")[2]
        raise FileError(f"a background process did not start: {cause}")
    return identity


def detach() -> None:
    """Carry on in the background. The parent sees an exit, and our identity on standard output."""
    if os.fork():
        os._exit(0)
    os.setsid()
    print(identity_of(os.getpid()), flush=True)
    nowhere = os.open(os.devnull, os.O_WRONLY)
    for stream in (1, 2):
        os.dup2(nowhere, stream)


def reads_whole_lines(terminal: str) -> bool:
    """Whether the terminal echoes and collects lines itself, until a program takes it over."""
    with contextlib.suppress(OSError, termios.error):
        descriptor = os.open(terminal, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            return bool(termios.tcgetattr(descriptor)[3] & termios.ICANON)
        finally:
            os.close(descriptor)
    return False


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
