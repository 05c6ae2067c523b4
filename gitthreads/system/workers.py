"""Sharing work among new processes of this Python.

`multiprocessing` would run the caller's `__main__` again or fork its locks, and its workers outlive
a parent that is killed. These end when their pipe closes.
"""

import pickle
import sys
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

from gitthreads.system.processes import module_command

_PIPE_BYTES = 1 << 20  # so that a worker goes on while its parent syncs a file
_START = b"results follow\n"  # a `sitecustomize` or a `.pth` file may have printed before this


def results_of(
    module: str, count: int, items: Sequence[object], *arguments: object
) -> Generator[Any, None, None]:
    """One for each item in turn, from a module that calls `serve`. A failure ends them early."""
    if not sys.executable or getattr(sys, "frozen", False):  # there is no Python to start
        return
    command = module_command(module)
    with suppress(OSError, EOFError, pickle.UnpicklingError), ExitStack() as running:
        workers: list[Any] = []
        for _ in range(count):
            worker: Any = Popen(
                command, cwd="/", stdin=PIPE, stdout=PIPE, stderr=DEVNULL, pipesize=_PIPE_BYTES
            )
            workers.append(running.enter_context(worker))
            running.callback(worker.kill)
        for at, worker in enumerate(workers):
            with worker.stdin as pipe:
                pickle.dump((items[at::count], *arguments), pipe)
        if not all(_START in worker.stdout for worker in workers):
            return
        for worker in islice(cycle(workers), len(items)):
            yield pickle.load(worker.stdout)


def serve(work: Callable[..., Iterable[object]]) -> None:
    """In a worker. `work` is given its share of the items, and then the arguments."""
    sys.stdout.flush()
    pipe, sys.stdout = sys.stdout.buffer, sys.stderr
    pipe.write(b"\n" + _START)
    pipe.flush()
    for result in work(*pickle.load(sys.stdin.buffer)):
        pickle.dump(result, pipe)
        pipe.flush()
