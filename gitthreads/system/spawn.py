"""Starting a program and collecting its output, without `subprocess`.

The session-start hook and every write run git. Importing `subprocess` would add 6 ms to each, over
a third of Python's own start-up. Code that is not on those paths uses `subprocess`.
"""

import os
import select
import time

_SIGKILL = 9


class Child:
    """A program that runs in the background until `communicate` is called."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        (stdin, self._stdin), (self._stdout, stdout), (self._stderr, stderr) = (
            os.pipe() for _ in range(3)
        )
        its_ends = (stdin, stdout, stderr)
        actions = [(os.POSIX_SPAWN_DUP2, pipe, number) for number, pipe in enumerate(its_ends)]
        try:
            self._pid = os.posix_spawnp(command[0], command, environment, file_actions=actions)
        except BaseException:
            _close(self._stdin, self._stdout, self._stderr)
            raise
        finally:
            _close(*its_ends)

    def communicate(self, stdin: bytes, deadline: float | None = None) -> tuple[int, bytes, bytes]:
        """Send the input, and return the exit status, stdout and stderr. Call it exactly once.

        The program is killed if `time.monotonic()` reaches the deadline.
        """
        received = {self._stdout: bytearray(), self._stderr: bytearray()}
        unsent = memoryview(stdin)
        still_open = {self._stdin, *received}
        poller = select.poll()
        for pipe in still_open:
            poller.register(pipe, select.POLLIN if pipe in received else select.POLLOUT)
        try:
            while still_open:
                left = None if deadline is None else (deadline - time.monotonic()) * 1000
                if left is not None and left <= 0:
                    os.kill(self._pid, _SIGKILL)
                    break
                for pipe, _ in poller.poll(left):
                    if pipe in received:
                        received[pipe] += (chunk := os.read(pipe, 1 << 16))
                        finished = not chunk
                    else:
                        unsent = _send_some(pipe, unsent)
                        finished = not unsent
                    if finished:
                        poller.unregister(pipe)
                        still_open.remove(pipe)
                        os.close(pipe)
        finally:
            _close(*still_open)
        status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
        return status, bytes(received[self._stdout]), bytes(received[self._stderr])


def _send_some(pipe: int, data: memoryview) -> memoryview:
    """Write as much as cannot block, and return the rest."""
    try:
        return data[os.write(pipe, data[: select.PIPE_BUF]) :]
    except BrokenPipeError:  # the program has stopped reading
        return data[:0]


def _close(*descriptors: int) -> None:
    for descriptor in descriptors:
        os.close(descriptor)
