"""Running one shell predicate so that it ends on time and leaves nothing behind."""

import os
import select
import signal
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from gitthreads.system import proc

_OUTPUT_KEPT = 2000
_MARKER = "GITTHREADS_PREDICATE"
# The background job reads a pipe that only gitthreads holds, and kills the process group when that
# closes, even if gitthreads was killed. The predicate is "$1", never spliced into this script.
_WRAPPER = """
exec 3<&0 </dev/null
(read -r _ <&3; kill -9 0) >/dev/null 2>&1 &
bash -c -- "$1" 3<&-
status=$?
kill $! 2>/dev/null; wait $! 2>/dev/null
exit $status
"""


@dataclass(frozen=True)
class ShellResult:
    """`status` is None when the time ran out. `output` is the end of what it printed."""

    status: int | None
    output: str


def run_predicate(
    predicate: str, folder: str, seconds: float, stop: threading.Event
) -> ShellResult:
    token = os.urandom(8).hex()
    try:
        process = subprocess.Popen(
            ["/bin/sh", "-c", _WRAPPER, "predicate", predicate],
            cwd=folder,
            env={**os.environ, _MARKER: token},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:  # too long, or holding a NUL
        return ShellResult(126, f"cannot start it: {getattr(error, 'strerror', None) or error}")
    with process:
        try:
            return _collect_output(process, time.monotonic() + seconds, stop)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            _kill_detached_children(token)


def _collect_output(
    process: subprocess.Popen[bytes], deadline: float, stop: threading.Event
) -> ShellResult:
    """Waits for the process, not for the pipe, which a background child may hold for ever."""
    assert process.stdout is not None
    pipe = process.stdout.fileno()
    poller = select.poll()
    poller.register(pipe, select.POLLIN)
    tail, pause = b"", 20
    while True:
        status = process.poll()
        left = deadline - time.monotonic()
        if poller.poll(0 if status is not None else max(0, min(pause, left * 1000))):
            if chunk := os.read(pipe, 1 << 16):
                tail = (tail + chunk)[-_OUTPUT_KEPT:]
            else:
                poller.unregister(pipe)
                pause = 2  # the exit is about to follow
        if status is not None or left <= 0 or stop.is_set():
            return ShellResult(status, tail.decode("utf-8", "replace").strip())


def _kill_detached_children(token: str) -> None:
    """Find children that left the process group by an inherited variable. Linux only."""
    for pid in proc.pids():
        if f"{_MARKER}={token}\0" in proc.read(f"{pid}/environ"):
            with suppress(OSError):
                os.kill(int(pid), signal.SIGKILL)
