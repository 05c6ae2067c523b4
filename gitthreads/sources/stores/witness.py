"""Proving that some folders are as they were, at one system call for each file and no more.

A write changes a file's ctime, and a new, removed or renamed file its folder's. A scan would find
the same, in twice the time.
"""

import os
import time
from collections.abc import Iterable

from gitthreads.store import scan
from gitthreads.system.files import open_folder

# Each folder, the names in it with slashes between, and the sum of their ctimes and its own.
Witness = list[tuple[str, str, int]]


def witness_of(folders: Iterable[str]) -> Witness | None:
    """Take it before reading them. None if they are too new, or too odd, for a change to show."""
    settled_before = time.time_ns() - scan.SETTLE_NANOSECONDS
    witness, pending = [], list(folders)
    try:
        for folder in pending:
            entries = list(os.scandir(folder)) if os.path.lexists(folder) else []
            times = _ctimes(folder, names := "/".join(entry.name for entry in entries))
            if max(times) >= settled_before or any(entry.is_symlink() for entry in entries):
                return None
            witness.append((folder, names, sum(times)))
            pending += [entry.path for entry in entries if entry.is_dir() and entry.name[0] != "."]
    except OSError:
        return None
    return witness


def holds(witness: Witness | None) -> bool:
    try:
        return bool(witness) and all(sum(_ctimes(*one[:2])) == one[2] for one in witness or ())
    except OSError:
        return False


def _ctimes(folder: str, names: str) -> list[int]:
    try:
        descriptor, lstat = open_folder(folder), os.lstat
    except FileNotFoundError:
        return [0]
    try:
        return [
            lstat(name, dir_fd=descriptor).st_ctime_ns
            for name in f"./{names}".rstrip("/").split("/")
        ]
    finally:
        os.close(descriptor)
