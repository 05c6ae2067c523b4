"""Replacing a file only if it still holds the bytes that were read.

Comparing and then renaming leaves a gap for another program's write. Swapping the two names in one
step, and comparing what came out, does not.
"""

import fcntl
import os
import signal
import time
from functools import cache
from typing import Any

from gitthreads.system.files import FileChangedError

_AT_FDCWD = -100
_SWAP = 2  # RENAME_EXCHANGE on Linux, RENAME_SWAP on macOS
_WRITER_SECONDS = 0.25


def swap_in(temporary: str, location: str, data: bytes, expected: bytes | None) -> None:
    """Put `temporary`, which holds `data`, at `location`. `expected` is None for no file.

    The caller removes whatever is left at `temporary`.
    """
    if _content(location) != expected:
        raise FileChangedError
    if expected is None:
        _create(temporary, location)
    elif not _swap(temporary, location):
        if _content(location) != expected:
            raise FileChangedError
        os.replace(temporary, location)  # a file system that cannot swap
    elif _content(temporary, when_closed=True) != expected:
        _swap_back(temporary, location, data)
        raise FileChangedError


def _create(temporary: str, location: str) -> None:
    try:
        os.link(temporary, location)
    except (FileExistsError, FileNotFoundError):  # git removes a folder that it has emptied
        raise FileChangedError from None
    except OSError:  # a file system without hard links
        os.replace(temporary, location)


def _swap_back(temporary: str, location: str, data: bytes) -> None:
    """Restore the other program's version, and keep what it wrote while ours was in place."""
    if not _swap(temporary, location):
        return  # it has removed the file since
    out = _content(temporary, when_closed=True) or b""
    if not out.startswith(data):
        os.replace(temporary, location)
    elif appended := out[len(data) :]:
        with open(location, "ab") as file:
            file.write(appended)


def _swap(one: str, other: str) -> bool:
    libc, first, second = _libc(), os.fsencode(one), os.fsencode(other)
    if hasattr(libc, "renameat2"):
        return not libc.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _SWAP)
    return hasattr(libc, "renamex_np") and not libc.renamex_np(first, second, _SWAP)


@cache
def _libc() -> Any:
    import ctypes  # heavy, and readers load this module too

    return ctypes.CDLL(None)


def _content(location: str, *, when_closed: bool = False) -> bytes | None:
    try:
        with open(location, "rb", buffering=0) as file:
            deadline = time.monotonic() + _WRITER_SECONDS
            while when_closed and _has_writer(file.fileno()) and time.monotonic() < deadline:
                time.sleep(0.002)
            return file.readall()
    except FileNotFoundError:
        return None


def _has_writer(descriptor: int) -> bool:
    """Linux refuses a read lease on a file that is open for writing."""
    try:
        # A broken lease is signalled. SIGURG, unlike the default, does not end the process.
        fcntl.fcntl(descriptor, fcntl.F_SETSIG, signal.SIGURG)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        fcntl.fcntl(descriptor, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except (AttributeError, OSError) as error:
        return isinstance(error, BlockingIOError)
    return False
