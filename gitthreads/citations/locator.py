"""Finding the file or folder that a cited name means today."""

import os
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from gitthreads.citations.fingerprint import Code
from gitthreads.citations.git_log import History
from gitthreads.citations.reference import is_folder, on_disk
from gitthreads.citations.work_tree import WorkTree, folder_fingerprint, folders_of
from gitthreads.errors import FileError, GitError
from gitthreads.git.timed import TimedGit

_FILES_SEARCHED = 2000


class Locator:
    """`found` holds the answers so far. `likely` are the files to search first."""

    def __init__(self, git: TimedGit, *history_from: str) -> None:
        self.git = git
        self.repository = git.repository
        self.history = History(git, *history_from)
        self.work_tree = WorkTree(git)
        self.found: dict[str, str | None] = {}
        self.likely: list[str] = []
        # The names whose answer may be wrong, since git failed or the search was cut short.
        self.unsure: set[str] = set()

    def find(self, name: str, fingerprints: Sequence[str] = ()) -> str | None:
        """The path now, or the last one that it had. None if git knows of no such file."""
        if here := on_disk(self.repository, name):
            return here
        if name not in self.found:
            try:
                self.found[name] = self._find(name, fingerprints)
            except GitError:
                self.found[name] = None
                self.unsure.add(name)
        return self.found[name]

    def former_paths(self, path: str) -> list[str]:
        """The paths that a file had before, the latest first."""
        chain = [path]
        for name in chain:
            chain += [old for old in self._renamed_to.get(name, ()) if old not in chain]
        return chain[1:]

    def _find(self, name: str, fingerprints: Sequence[str]) -> str | None:
        if name in self.work_tree.files or self.work_tree.in_empty_submodule(name):
            return name
        if "/" in name and self.work_tree.has_folder(name):  # outside a sparse checkout
            return name.rstrip("/") + "/"
        alike = [] if fingerprints else _ending_in(name, self._files_by_name)
        if len(alike) == 1 and "/" not in name:  # the usual case, which needs no history
            return alike[0]
        if self._removals is None:
            self.unsure.add(name)
        elif name in self._removals:
            return self._follow(name, fingerprints)
        elif (folder := name.rstrip("/") + "/") in self._emptied_folders:
            return self._follow_folder(folder)
        if fingerprints:
            return self._search_everywhere(name, fingerprints)
        if not alike:
            removed = _ending_in(name, self._removed_by_name)
            alike = list({self._follow(path, ()) for path in removed})
        return alike[0] if len(alike) == 1 else None

    def _follow(self, path: str, fingerprints: Sequence[str]) -> str:
        removals, seen = self._removals or {}, set()
        while path in removals and path not in seen and path not in self.work_tree.files:
            seen.add(path)
            renamed, added = removals[path]
            # git calls it a deletion when most of the file changed as it moved.
            path = renamed or self._holder(path, fingerprints, added) or path
        return path

    def _follow_folder(self, folder: str) -> str:
        """Where most of its files went, if they kept their places in it."""
        moved = {
            old: self._follow(old, ()) for old in self._removals or () if old.startswith(folder)
        }
        homes = Counter(
            new.removesuffix(old[len(folder) :])
            for old, new in moved.items()
            if new.endswith(old[len(folder) - 1 :]) and new in self.work_tree.files
        )
        return homes.most_common(1)[0][0] if homes else folder

    def _search_everywhere(self, name: str, fingerprints: Sequence[str]) -> str | None:
        """For a path that history never had, as after a squash or in a shallow clone."""
        if is_folder(name):
            return self._search_folders(name, fingerprints)
        parent, base = os.path.split(name)
        extension = os.path.splitext(base)[1]
        candidates = [
            *self.likely,
            *self._files_by_name.get(base, ()),
            *sorted(
                (path for path in self.work_tree.files if path.endswith(extension)),
                key=lambda path: (not path.startswith(parent), path),
            ),
        ]
        found = self._holder(name, fingerprints, candidates[:_FILES_SEARCHED])
        if not found and len(candidates) > _FILES_SEARCHED:
            self.unsure.add(name)
        return found

    def _search_folders(self, name: str, fingerprints: Sequence[str]) -> str | None:
        folders = sorted(self.work_tree.folders, key=lambda one: (-len(one), one))
        for folder in folders[: _FILES_SEARCHED * 100 // max(100, len(self.work_tree.files))]:
            if folder_fingerprint(self.work_tree.blobs(folder)) in fingerprints:
                return folder
        if len(folders) * len(self.work_tree.files) > _FILES_SEARCHED * 100:
            self.unsure.add(name)
        return None

    def _holder(self, name: str, fingerprints: Sequence[str], among: Iterable[str]) -> str | None:
        """The one file that holds the cited code. A file of the same name is preferred."""
        holders = []
        for path, code in self._readable(among) if fingerprints else ():
            same_name = os.path.basename(path) == os.path.basename(name)
            for held in filter(code.holds, fingerprints):
                if same_name:
                    return path
                if "." not in held or code.is_distinctive(code.find(held)):
                    holders.append(path)
        return holders[0] if len(set(holders)) == 1 else None

    def _readable(self, paths: Iterable[str]) -> Iterable[tuple[str, Code]]:
        for path in dict.fromkeys(paths):
            self.git.check_time()
            try:
                yield path, self.work_tree.code(path)
            except FileError:
                continue

    @cached_property
    def _removals(self) -> dict[str, tuple[str, list[str]]] | None:
        """History's, and those not yet committed. None if history cannot be read."""
        uncommitted = self._uncommitted_removals()
        try:
            return self.history.removals | uncommitted
        except GitError:
            return uncommitted or None

    def _uncommitted_removals(self) -> dict[str, tuple[str, list[str]]]:
        """git finds a rename only once it is staged, so this compares the files' lines."""
        deleted, added = self.work_tree.deleted, self.work_tree.added[:_FILES_SEARCHED]
        removals = dict.fromkeys(deleted, ("", added))
        if not deleted or not added:
            return removals
        stored = self.git.read_blobs([f"HEAD:{path}" for path in deleted])
        new = {path: set(code.lines) for path, code in self._readable(added)}
        by_name = _by_name(new)
        for name, data in stored.items():
            self.git.check_time()
            old, path = set(Code(data).lines), name.removeprefix("HEAD:")
            shares = (
                (len(old & new[other]) / max(1, len(old), len(new[other])), other)
                for other in by_name.get(os.path.basename(path), new)
            )
            share, closest = max(shares, default=(0.0, ""))
            if share >= 0.5:  # as in git
                removals[path] = (closest, [])
        return removals

    @cached_property
    def _renamed_to(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for old, (new, _) in (self._removals or {}).items():
            found.setdefault(new, []).append(old)
        return found

    @cached_property
    def _files_by_name(self) -> dict[str, list[str]]:
        return _by_name(self.work_tree.files)

    @cached_property
    def _removed_by_name(self) -> dict[str, list[str]]:
        return _by_name(self._removals or ())

    @cached_property
    def _emptied_folders(self) -> set[str]:
        return folders_of(self._removals or ())


def _by_name(paths: Iterable[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in paths:
        found.setdefault(path.rpartition("/")[2], []).append(path)
    return found


def _ending_in(name: str, by_name: dict[str, list[str]]) -> list[str]:
    return [path for path in by_name.get(name.rpartition("/")[2], ()) if path.endswith(f"/{name}")]
