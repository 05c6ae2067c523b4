"""Walking the threads folders."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from stat import S_ISLNK

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository, confined
from gitthreads.index.source import UNSETTLED
from gitthreads.store import paths
from gitthreads.store.fragments import folder as fragments
from gitthreads.store.packages import visible_folders
from gitthreads.system.files import as_file_error, open_folder

# Two edits in quick succession can leave the same file times. FAT counts in steps of 2 s.
SETTLE_NANOSECONDS = 2_100_000_000


class Scan:
    """`stamps` has a number for each thread file that changes whenever it or a fragment does."""

    def __init__(self, repository: Repository, *folders: str) -> None:
        self.stamps: dict[str, int] = {}
        self.errors: list[FileError] = []
        settled_before = time.time_ns() - SETTLE_NANOSECONDS
        try:  # first, since a fold writes a thread before it removes the fragments
            waiting = fragment_stamps(repository)
        except FileError as error:
            waiting = {}
            self.errors.append(error)
        stamps, lstat = self.stamps, os.lstat
        for prefix, descriptor, names in _walk(repository, folders, self.errors):
            for name in names:
                stamp = UNSETTLED
                try:
                    info = lstat(name, dir_fd=descriptor)
                except FileNotFoundError:
                    continue
                except OSError:
                    pass  # reading it will say why
                else:
                    # ctime catches an edit that puts mtime back; a link's target may change.
                    changed = info.st_ctime_ns
                    if changed < settled_before and not S_ISLNK(info.st_mode):
                        stamp = hash((info.st_size, info.st_mtime_ns, changed, info.st_ino))
                stamps[prefix + name] = stamp
        if waiting:
            self._add_fragments(repository, waiting, complete=not folders)

    def _add_fragments(
        self, repository: Repository, waiting: dict[str, int], *, complete: bool
    ) -> None:
        stamps, key_of = self.stamps, fragments.key_of
        for path, stamp in stamps.items():
            if (more := waiting.pop(key_of(path), None)) is not None:
                stamps[path] = stamp and more and hash((stamp, more))
        scopes = {fragments.scope_of(f"{folder}/") for folder in visible_folders(repository)}
        for key in sorted(waiting) if complete else ():
            if key.partition("-")[2] in scopes:
                self.errors += map(fragments.no_thread, fragments.listing(repository).get(key, ()))


def fragment_stamps(repository: Repository, ledger_key: str | None = None) -> dict[str, int]:
    """One stamp for all the fragments of each thread, by its key; or else for those of a ledger."""
    stamps: dict[str, int] = {}
    settled_before = time.time_ns() - SETTLE_NANOSECONDS
    try:
        descriptor = open_folder(confined(repository, fragments.FOLDER))
    except (FileNotFoundError, NotADirectoryError):
        return stamps
    except OSError as error:
        raise as_file_error("read", fragments.FOLDER, error) from error
    key_in, lstat = fragments.key_in, os.lstat
    try:
        for name in os.listdir(descriptor):
            key = key_in(name)
            if key is None or (key != ledger_key if ledger_key else key[9:] == fragments.LEDGER):
                continue
            try:
                info = lstat(name, dir_fd=descriptor)
            except OSError:
                stamps[key] = UNSETTLED
                continue
            changed, known = info.st_ctime_ns, stamps.get(key, 1)
            is_settled = known and changed < settled_before and not S_ISLNK(info.st_mode)
            # A sum, since the order of a listing may change.
            stamps[key] = is_settled and known + hash((info.st_size, changed, info.st_ino))
    finally:
        os.close(descriptor)
    return stamps


def settings_key(repository: Repository) -> list[bytes]:
    """It changes with the team's settings and the clone's, for what a hook remembers of them."""
    key = []
    for location in (repository.path(paths.TEAM_FILE), f"{repository.common_dir}/config"):
        with suppress(OSError):
            info = os.stat(location)
            key.append(b"%d %d %d" % (info.st_ino, info.st_size, info.st_ctime_ns))
    return key


def thread_paths(repository: Repository, *folders: str) -> list[str]:
    """The root-relative path of each thread file that can be seen."""
    walk = _walk(repository, folders, [])
    return [prefix + name for prefix, _, names in walk for name in names]


def has_threads(repository: Repository, *folders: str, more_than: int = 0) -> bool:
    """The first names nearly always tell, however many there are."""
    for folder in folders:
        kt = paths.is_kt(folder + "/")
        with suppress(OSError, FileError), os.scandir(confined(repository, folder)) as listing:
            found = (one for one in listing if paths.is_thread_name(one.name, kt) and one.is_file())
            if next(islice(found, more_than, None), None):
                return True
    return len(thread_paths(repository, *folders)) > more_than


def _walk(
    repository: Repository, folders: tuple[str, ...], errors: list[FileError]
) -> Iterator[tuple[str, int, list[str]]]:
    pending = list(reversed(folders or visible_folders(repository)))
    visited = set()
    while pending:
        folder = pending.pop()
        try:
            location = confined(repository, folder)
            if location in visited:
                continue
            visited.add(location)
            # With a descriptor, each stat looks up one name rather than the whole path.
            descriptor = open_folder(location)
            try:
                files, subfolders = _list(descriptor, paths.is_kt(folder + "/"))
                pending += [f"{folder}/{name}" for name in subfolders]
                yield folder + "/", descriptor, files
            finally:
                os.close(descriptor)
        except FileError as error:
            errors.append(error)
        except FileNotFoundError:
            continue
        except OSError as error:
            errors.append(as_file_error("read", folder, error))


def _list(descriptor: int, kt: bool) -> tuple[list[str], list[str]]:
    files, folders, is_thread_name = [], [], paths.is_thread_name
    with os.scandir(descriptor) as listing:
        for entry in listing:
            if not entry.is_file(follow_symlinks=False) and _is_folder(entry):
                folders.append(entry)
            elif is_thread_name(name := entry.name, kt):
                files.append(name)
    # Real folders are taken first, so that a link to one does not rename its threads.
    ordered = sorted(folders, key=lambda entry: (not entry.is_symlink(), entry.name))
    return files, [entry.name for entry in ordered if paths.is_searched_folder(entry.name)]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that loops
        return False
