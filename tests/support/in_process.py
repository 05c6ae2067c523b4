"""Calling `main(argv)` as if it were a process, which saves starting Python."""

import contextvars
import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, chdir, contextmanager

from gitthreads.cli.main import main

_STREAMS = ("stdin", "stdout", "stderr")
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run_main(arguments, folder, stdin, env):
    """Run one command, and put back whatever it changed in this process. Main thread only."""
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile("a+b", 0)) for _ in _STREAMS]
        files[0].write(stdin.encode())
        files[0].seek(0)
        with chdir(folder), _environment(env), _signal_handlers(), _standard_streams(files):
            try:
                status = contextvars.Context().run(main, arguments)
            except SystemExit as exit:
                status = exit.code or 0
        return subprocess.CompletedProcess(arguments, status, *map(_text_of, files[1:]))


def _text_of(file):
    """With the newlines that `subprocess` would give."""
    file.seek(0)
    return file.read().decode().replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def _environment(extra):
    before = dict(os.environ)
    os.environ.update({name: os.fspath(value) for name, value in extra.items()})
    time.tzset()
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before.items() - os.environ.items())
        time.tzset()


@contextmanager
def _signal_handlers():
    before = {number: signal.getsignal(number) for number in _SIGNALS}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def _standard_streams(files):
    """Replaces the descriptors too: hooks read descriptor 0, and children inherit all three."""
    with ExitStack() as stack:
        for number, (name, file) in enumerate(zip(_STREAMS, files, strict=True)):
            saved = os.dup(number)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, number)
            os.dup2(file.fileno(), number)
            stack.callback(setattr, sys, name, getattr(sys, name))
            mode = "w" if number else "r"
            stream = stack.enter_context(open(number, mode, encoding="utf-8", closefd=False))
            setattr(sys, name, stream)
        yield
