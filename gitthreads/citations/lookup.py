"""Which threads cite a path, or have it in their scope.

The index has each cited name. Those that are not a path in the work tree, such as a bare file name
or a file since renamed, are looked up with git once, and the answers are kept.
"""

import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property

from gitthreads.citations.citation import Citation
from gitthreads.citations.fingerprint import Code
from gitthreads.citations.reference import ROOT, covers, on_disk
from gitthreads.errors import FileError
from gitthreads.git.history_key import history_key
from gitthreads.git.repository import in_work_tree
from gitthreads.index.index import Index
from gitthreads.index.memos import write_memo
from gitthreads.knowledge.patterns import Scope, in_scope
from gitthreads.knowledge.statement import Statement
from gitthreads.system.files import read_file

_CLOCK_TICK_NANOSECONDS = 2_100_000_000
_SOURCE_BYTES = 256 << 10
_MEMO = "text:cited names"

# `Locator.find`
Find = Callable[[str, list[str]], str | None]

# The files of each path that is asked about: itself, or all in a folder.
Files = Mapping[str, list[str]]


class CitedNames:
    """`elsewhere` has, for each name that is not itself a path, (its path, whether it exists)."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.repository = index.repository
        # A file that is read again gets a higher id, so any new name changes this.
        [(self._newest,)] = index.rows("SELECT max(file) FROM citations")
        saved = index.memo(_MEMO, self._key) if self else None
        newest, checked, elsewhere = saved or (None, 0, {})
        self._checked: int = checked
        self._is_complete = newest == self._newest
        self.elsewhere: dict[str, tuple[str | None, bool]] = elsewhere

    def __bool__(self) -> bool:
        return self._newest is not None

    def may_be_stale_for(self, path: str) -> bool:
        """A rename changes the ctime of what it moves, so an older file was not renamed."""
        parts = path.split("/")
        try:
            locations = (
                "/".join([self.repository.root, *parts[: at + 1]]) for at in range(len(parts))
            )
            changed = max(os.lstat(location).st_ctime_ns for location in locations)
        except OSError:
            changed = 0
        return bool(self) and (not self._is_complete or changed >= self._checked)

    def refresh(self, find: Find, *, everything: bool = False) -> None:
        """Look up the names that are new or whose file has gone, or else `everything`."""
        started, repository = time.time_ns(), self.repository
        fingerprints: dict[str, list[str]] = {}
        for name, fingerprint in self._index.rows("SELECT name, fingerprint FROM citations"):
            fingerprints.setdefault(name, []).extend(fingerprint.split())
        known, self.elsewhere = {} if everything else self.elsewhere, {}
        for name in fingerprints:
            if os.access(f"{repository.root}/{name}", os.F_OK):
                continue
            path, existed = known.get(name, (None, False))
            if name not in known or existed != bool(path and on_disk(repository, path)):
                path = find(name, fingerprints[name])
                existed = bool(path and on_disk(repository, path))
            self.elsewhere[name] = (path, existed)
        self._is_complete, self._checked = True, started - _CLOCK_TICK_NANOSECONDS
        if self:
            write_memo(repository, _MEMO, self._key, (self._newest, self._checked, self.elsewhere))

    def threads_citing(self, path: str, worst_rank: int = 9) -> dict[str, int]:
        """The path of each thread that cites exactly this file or folder, with its best rank."""
        moved = [name for name, (now, _) in self.elsewhere.items() if now == path]
        ranks = self._threads("name = ?", {path, path.rstrip("/"), *moved})
        return {thread: rank for thread, rank in ranks.items() if rank <= worst_rank}

    def is_one_of(self, name: str, paths: Collection[str]) -> bool:
        return name in paths or f"{name}/" in paths or self._now(name) in paths

    def lines_moved_to(self, path: str) -> dict[str, set[str]]:
        """The threads, and the fingerprints, of lines that this file holds and theirs does not."""
        code = self._code(path) if self._cited_lines else None
        found: dict[str, set[str]] = {}
        for name, held in self._cited_lines if code else ():
            if code and name != path and code.may_hold(held) and code.holds(held):
                home = self._code(self._now(name))
                if home and not home.holds(held):
                    for thread in self._threads("fingerprint = ?", [held]):
                        found.setdefault(thread, set()).add(held)
        return found

    def threads_about(self, paths: Iterable[str]) -> list[str]:
        """The threads that cite one of these paths, a folder above it, or anything in it."""
        asked = set(paths)
        above = {folder for path in asked for folder in folders_above(path)} | asked
        folders = [path for path in asked if path.endswith("/")]

        def is_about(name: str) -> bool:
            now = self._now(name)
            is_above = name in asked or now in above or f"{now}/" in above
            return is_above or any(covers(folder, now) for folder in folders)

        return sorted(self._threads("name = ?", filter(is_about, self._names)))

    def threads_citing_ends(self, ends: Iterable[str]) -> set[str]:
        """The threads that cite a file whose path ends in one of these."""
        names: set[str] = set()
        for end in ends:
            if self.elsewhere.get(end, (end,))[0] is None:
                continue  # git knows of no such file
            names.update(name for name in self._names if f"/{name}".endswith(f"/{end}"))
            names.update(
                name for name in self.elsewhere if f"/{self._now(name)}".endswith(f"/{end}")
            )
            base = end.rpartition("/")[2]
            if base not in self.elsewhere and not on_disk(self.repository, base):
                names.add(base)  # a bare name that has not been looked up yet
        return set(self._threads("name = ?", names))

    def _threads(self, condition: str, values: Iterable[str]) -> dict[str, int]:
        """The best rank of each thread with a citation that meets the condition for some value."""
        query = "SELECT path, rank FROM citations JOIN files ON id = file "
        query += f"WHERE {condition} AND source IN ({self._index.source_names})"
        rows = (
            row
            for value in filter(str.isprintable, values)
            for row in self._index.rows(query, value)
        )
        return {os.fsdecode(path): rank for path, rank in sorted(rows, reverse=True)}

    def _now(self, name: str) -> str:
        return self.elsewhere.get(name, (name,))[0] or name

    def _code(self, path: str) -> Code | None:
        with suppress(FileError):
            data = read_file(in_work_tree(self.repository, path), _SOURCE_BYTES, path)
            return None if data is None else Code(data)
        return None

    @cached_property
    def _names(self) -> list[str]:
        return [name for (name,) in self._index.rows("SELECT DISTINCT name FROM citations")]

    @cached_property
    def _cited_lines(self) -> list[tuple[str, str]]:
        return self._index.rows(
            "SELECT name, fingerprint FROM citations WHERE instr(fingerprint, '.')"
        )

    @cached_property
    def _key(self) -> list[bytes]:
        """Where a file went depends on the branch, and on its history."""
        branch = b""
        with suppress(FileError):
            branch = read_file(f"{self.repository.git_dir}/HEAD", 1 << 16) or b""
        return [branch, *history_key(self.repository)]


def folders_above(path: str) -> list[str]:
    return [ROOT, *(path[: at + 1] for at, char in enumerate(path[:-1]) if char == "/")]


def scoped(index: Index, files: Files) -> Iterator[Citation]:
    for source, scopes in sorted(index.facts("scopes").items()):
        asked = {name: _holding(scope, files) for name, scope in scopes.items()}
        for statement in index.statements([source] if any(asked.values()) else []):
            if statement.stands:  # another record may have superseded it
                yield from (
                    Citation.of_scope(statement, path) for path in asked.get(statement.id, ())
                )


def among(scopes: Iterable[tuple[Statement, Scope]], files: Files) -> Iterator[Citation]:
    """The same, for statements that are at hand."""
    for statement, scope in scopes:
        if scope:
            yield from (Citation.of_scope(statement, path) for path in _holding(scope, files))


def _holding(scope: Scope, files: Files) -> list[str]:
    return [path for path, own in files.items() if any(in_scope(scope, file) for file in own)]
