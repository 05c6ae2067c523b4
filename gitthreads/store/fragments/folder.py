"""The folder of fragments, and their names. The hooks list it, so this imports next to nothing.

A name is `KEY.ID.txt`. The key stands for the file that the fragment changes, so a listing tells
whose each one is.
"""

import os
import time
from collections.abc import Iterable, Mapping
from zlib import crc32

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository, confined
from gitthreads.store import paths
from gitthreads.system.files import as_file_error, read_file
from gitthreads.text import composed

FOLDER = ".gitthreads/fragments"
# It also keeps the folder from ever being empty, which git could take for a move of the folder.
SWITCH = f"{FOLDER}/README.md"
LEDGER = "ledger"
SIZE_LIMIT = 8 << 20
_listings: dict[str, tuple[tuple[int, int], dict[str, list[str]]]] = {}


def is_on(repository: Repository) -> bool:
    return os.path.lexists(repository.path(SWITCH))


def key_of(path: str, *, ledger: bool = False) -> str:
    """`HASH` for one of the root's threads, `HASH-PACKAGE` for a package's, or `HASH-ledger`."""
    scope = LEDGER if ledger else "" if path.startswith(paths.FOLDERS) else scope_of(path)
    return f"{crc32(os.fsencode(composed(path))):08x}{scope and '-'}{scope}"


def scope_of(path: str) -> str:
    package = composed(paths.package_of(path))
    return package and f"{crc32(os.fsencode(package)):08x}"


def path_for(target: str, fragment_id: str, *, ledger: bool = False) -> str:
    stem = composed(target).rpartition("/")[2].rpartition(".")[0].lstrip(".")[:40]
    return f"{FOLDER}/{stem or 'file'}.{key_of(target, ledger=ledger)}.{fragment_id}.txt"


def key_in(name: str) -> str | None:
    """The key in a fragment's name or path. Empty for a wrong name; None for no fragment."""
    parts = name.rpartition("/")[2].rsplit(".", 3)
    if parts[-1] != "txt" or not parts[0]:
        return None
    return parts[1] if len(parts) == 4 else ""


def is_fragment_path(path: str) -> bool:
    return path.rpartition("/")[0] == FOLDER and key_in(path) is not None


def is_thread_fragment(path: str) -> bool:
    return is_fragment_path(path) and not (key_in(path) or "").endswith(LEDGER)


def by_key(names: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name in sorted(names):
        if (key := key_in(name)) is not None:
            found.setdefault(key, []).append(name)
    return found


def listing(repository: Repository) -> dict[str, list[str]]:
    """The paths of the work tree's fragments, by key. Callers must not change it."""
    location = f"{repository.root}/{FOLDER}"
    try:
        info = os.stat(location)
        version = (info.st_ino, info.st_ctime_ns)
        if (known := _listings.get(location)) and known[0] == version:
            return known[1]
        # A change within the file system's tick would not show. Some count in steps of 2 s.
        tick = 50_000_000 if info.st_ctime_ns % 1_000_000_000 else 2_100_000_000
        is_settled = info.st_ctime_ns < time.time_ns() - tick
        found = by_key(f"{FOLDER}/{name}" for name in os.listdir(confined(repository, FOLDER)))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        raise as_file_error("read", FOLDER, error) from error
    if is_settled:
        _listings[location] = (version, found)
    return found


def fragment_paths(repository: Repository, target: str, *, ledger: bool = False) -> list[str]:
    found = listing(repository)
    return found.get(key_of(target, ledger=ledger), []) if found else []


def read_files(repository: Repository, names: Iterable[str]) -> dict[str, bytes | FileError]:
    """Read these before the file that they change: a fold writes that first, then removes them."""
    found: dict[str, bytes | FileError] = {}
    for path in names:
        try:
            if (data := read_file(confined(repository, path), SIZE_LIMIT, path)) is not None:
                found[path] = data
        except FileError as error:
            found[path] = error
    return found


def no_thread(path: str) -> FileError:
    hint = "if its thread was moved, run `gitthreads doctor --fix`; else restore the thread"
    return FileError("this fragment has no thread", path=path, hint=hint)


def threads_of(changed: Iterable[str], threads: Iterable[str]) -> dict[str, str]:
    """The thread of each fragment among the changed paths, if it is one of `threads`."""
    keys = {path: key_in(path) for path in changed if is_fragment_path(path)}
    by_key = {key_of(path): path for path in threads} if keys else {}
    return {path: by_key[key] for path, key in keys.items() if key in by_key}


def by_thread(states: Mapping[str, str], threads: Iterable[str]) -> dict[str, str]:
    """git's status, with each thread's uncommitted fragments replaced by the thread."""
    owners = threads_of(states, threads)
    touched = {path: "!!" if states[one] == "!!" else " M" for one, path in owners.items()}
    return touched | {path: state for path, state in states.items() if path not in owners}
