"""Which threads cite a path. A hook asks before every file is read, so this loads no model.

The catalog has each thread's cited names. Those that are not a path in the work tree, such as a
bare file name or a file since renamed, are looked up with git once, and the answers are kept.
"""

from __future__ import annotations

import os
import time
from zlib import crc32

from gitthreads.citations.reference import ROOT, covers, on_disk
from gitthreads.errors import FileError
from gitthreads.git.repository import Repository, confined
from gitthreads.store.cache.catalog import read_views
from gitthreads.store.cache.sections import read_sections, write_sections
from gitthreads.system.files import read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from gitthreads.citations.fingerprint import Code
    from gitthreads.citations.locator import Locator
    from gitthreads.store.cache.catalog import Views

_CLOCK_TICK_NANOSECONDS = 2_100_000_000
_SOURCE_BYTES = 256 << 10


class CitedNames:
    """`elsewhere` has, for each name that is not itself a path, (its path, whether it exists)."""

    def __init__(self, repository: Repository, views: Views | None = None) -> None:
        self._repository = repository
        self._location = os.path.join(repository.cache_dir, "cited")
        views = views or read_views(repository, "cites", "supersedes")
        self.problems = views["problems"]
        self.supersedes: dict[str, list[str]] = views.get("supersedes", {})
        # For each thread, lines of `NAME<tab>RANK<tab>FINGERPRINT`, each after a line break.
        self._by_thread: dict[str, str] = views["cites"]
        self._lines = "".join(self._by_thread.values())
        saved = read_sections(self._location, ("key", "checked", "elsewhere")) or {}
        self._key = (crc32(self._lines.encode("utf-8", "replace")), _branch(repository))
        self._is_complete = saved.get("key") == self._key
        self._checked: int = saved.get("checked", 0)
        same_branch = saved and saved["key"][1] == self._key[1]
        self.elsewhere: dict[str, tuple[str | None, bool]] = (
            saved["elsewhere"] if same_branch else {}
        )

    def __bool__(self) -> bool:
        return bool(self._lines)

    def may_be_stale_for(self, path: str) -> bool:
        """A rename changes the ctime of what it moves, so an older file was not renamed."""
        parts = path.split("/")
        try:
            locations = (
                "/".join([self._repository.root, *parts[: at + 1]]) for at in range(len(parts))
            )
            changed = max(os.lstat(location).st_ctime_ns for location in locations)
        except OSError:
            changed = 0
        return bool(self._lines) and (not self._is_complete or changed >= self._checked)

    def refresh(self, locator: Callable[[], Locator], *, everything: bool = False) -> None:
        """Look up the names that are new or whose file has gone, or else `everything`."""
        started, repository = time.time_ns(), self._repository
        fingerprints: dict[str, list[str]] = {}
        for line in self._lines.split("\n")[1:]:
            name, _, fingerprint = line.split("\t")
            fingerprints.setdefault(name, []).extend(fingerprint.split())
        known, self.elsewhere = {} if everything else self.elsewhere, {}
        for name in fingerprints:
            if os.access(f"{repository.root}/{name}", os.F_OK):
                continue
            path, existed = known.get(name, (None, False))
            if name not in known or existed != bool(path and on_disk(repository, path)):
                path = locator().find(name, fingerprints[name])
                existed = bool(path and on_disk(repository, path))
            self.elsewhere[name] = (path, existed)
        self._is_complete, self._checked = True, started - _CLOCK_TICK_NANOSECONDS
        saved = {"key": self._key, "checked": self._checked, "elsewhere": self.elsewhere}
        write_sections(self._location, saved)

    def threads_citing(self, path: str, worst_rank: int = 9) -> dict[str, int]:
        """The path of each thread that cites exactly this file or folder, with its best rank."""
        moved = [name for name, (now, _) in self.elsewhere.items() if now == path]
        ranks: dict[str, int] = {}
        for start in {f"\n{name}\t" for name in (path, path.rstrip("/"), *moved)}:
            for thread, lines in self._by_thread.items() if start in self._lines else ():
                if (at := lines.find(start)) >= 0:
                    ranks[thread] = min(ranks.get(thread, 9), int(lines[at + len(start)]))
        return {thread: rank for thread, rank in ranks.items() if rank <= worst_rank}

    def lines_moved_to(self, path: str) -> dict[str, set[str]]:
        """The threads, and the fingerprints, of lines that this file holds and theirs does not."""
        cited = (line.split("\t") for line in self._lines.split("\n")[1:] if "." in line[-13:])
        of_lines = {(name, held) for name, _, held in cited if "." in held and name != path}
        code = self._code(path) if of_lines else None
        found: dict[str, set[str]] = {}
        for name, held in of_lines:
            if code and code.may_hold(held) and code.holds(held):
                home = self._code(self.elsewhere.get(name, (name,))[0] or name)
                if home is None or home.holds(held):
                    continue
                for thread, lines in self._by_thread.items():
                    if held in lines:
                        found.setdefault(thread, set()).add(held)
        return found

    def _code(self, path: str) -> Code | None:
        from gitthreads.citations.fingerprint import Code

        try:
            data = read_file(confined(self._repository, path), _SOURCE_BYTES, path)
        except FileError:
            return None
        return None if data is None else Code(data)

    def threads_about(self, paths: Iterable[str]) -> list[str]:
        """The threads that cite one of these paths, a folder above it, or anything in it."""
        asked = set(paths)
        above = {folder for path in asked for folder in folders_above(path)} | asked
        folders = [path for path in asked if path.endswith("/")]

        def is_about(name: str) -> bool:
            now = self.elsewhere.get(name, (name,))[0] or name
            is_above = name in asked or now in above or f"{now}/" in above
            return is_above or any(covers(folder, now) for folder in folders)

        return [
            thread
            for thread, lines in sorted(self._by_thread.items())
            if any(is_about(line.partition("\t")[0]) for line in lines.split("\n")[1:])
        ]

    def threads_citing_names_in(self, text: str) -> set[str]:
        """The threads that cite a file that the text names, even by the end of its path."""
        if not self._lines:
            return set()
        from gitthreads.citations.mentions import find_mentions

        found: set[str] = set()
        for name, _, _ in find_mentions(self._repository, text[:4000])[:20]:
            ends = [f"\n{name}\t", f"/{name}\t"]
            ends += [
                f"\n{old}\t"
                for old, (now, _) in self.elsewhere.items()
                if f"/{now}".endswith(f"/{name}")
            ]
            base = name.rpartition("/")[2]
            if base not in self.elsewhere and not on_disk(self._repository, base):
                ends.append(f"\n{base}\t")  # a bare name that has not been looked up yet
            is_no_file = self.elsewhere.get(name, (name,))[0] is None
            for end in () if is_no_file else filter(self._lines.__contains__, ends):
                found.update(thread for thread, lines in self._by_thread.items() if end in lines)
        return found


def folders_above(path: str) -> list[str]:
    return [ROOT, *(path[: at + 1] for at, char in enumerate(path[:-1]) if char == "/")]


def _branch(repository: Repository) -> bytes:
    try:
        with open(f"{repository.git_dir}/HEAD", "rb") as file:
            return file.read(300)
    except OSError:
        return b""
