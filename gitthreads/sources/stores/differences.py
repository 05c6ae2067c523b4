"""Which threads of the other stores may say something new. Most are copies, and go unparsed."""

import os
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.index.source import Stamps, digest_of
from gitthreads.knowledge.statement import LINKS, WORKTREES
from gitthreads.sources.stores.kinds import OtherStore, Worktree, stores_of
from gitthreads.sources.stores.renames import marks_of
from gitthreads.sources.threads import last_stamps

Seen = list[tuple[OtherStore, dict[str, int]]]
# By the digest of each version of a thread: a store that has it, and its path there.
Copies = dict[int, tuple[OtherStore, str]]


class Version(NamedTuple):
    """A thread in a store. `earlier` are the stores that outrank it, with its path in each."""

    reader: Repository
    store: OtherStore
    path: str
    earlier: list[tuple[OtherStore, str]]


class Look:
    """One look at the stores of one kind. A stamp is made from all that a thread's record is."""

    def __init__(self, repository: Repository, kind: str) -> None:
        self._repository = repository
        self._stores = stores = stores_of(repository, kind)
        self._files: dict[str, int] = {}
        self._errors: list[FileError] = []
        self._renamed: dict[str, Copies] = {}
        self._marks = cache(marks_of)
        # This checkout outranks a link, and both outrank a worktree.
        self._ours = last_stamps(repository) if stores and kind in (LINKS, WORKTREES) else {}
        self._links = looks(repository).get(LINKS) if kind == WORKTREES else None
        read = [*(self._links._stores if self._links else ()), *stores]
        key = (hash((*self._ours.values(),)), [(one.name, one.root, one.token) for one in read])
        is_settled = stores and all(self._ours.values()) and all(one.token for one in read)
        if saved := is_settled and read_memo(repository, f"look {kind}", key):
            self.stamps = Stamps(saved[0])
            return
        has_threads = stores and any(versions for _, versions in self._seen)
        self.stamps = Stamps(self._files, self._errors)
        if is_settled and has_threads and not self._errors:
            write_memo(repository, f"look {kind}", key, [self._files])

    @cached_property
    def _seen(self) -> Seen:
        """Each store with its versions, those that outrank these first. It fills `_files`."""
        here = Worktree(self._repository, self._repository)
        seen: Seen = [*self._links._seen] if self._links and self._links._stores else []
        seen = seen or [(here, here.digests(self._ours))]
        for store in self._stores:
            try:
                self._add(seen, store, store.versions())
            except GitthreadsError as error:
                self._errors.append(FileError(error.message, path=store.root, hint=error.hint))
        return seen

    def version(self, location: str) -> Version:
        """For one of the paths that have a stamp."""
        for at, (store, versions) in reversed([*enumerate(self._seen)]):
            if (path := location.removeprefix(f"{store.root}/")) in versions:
                earlier = self._earlier(path, self._seen[:at]) | self._renamed.get(location, {})
                return Version(self._repository, store, path, [*earlier.values()])
        raise FileError("it has just been removed", path=location)

    def _add(self, seen: Seen, store: OtherStore, versions: dict[str, int]) -> None:
        ours = seen[0][1]
        name, root = digest_of(os.fsencode(store.name)), f"{store.root}/"
        differing = {path: one for path, one in versions.items() if ours.get(path) != one}
        renamed = self._find_renamed(seen, store, versions, differing)
        self._renamed |= {root + path: copies for path, copies in renamed.items()}
        shared = {p for _, each in seen for p in each.keys() & differing.keys()}
        for path in sorted({*shared, *renamed}):
            digest, before = differing.pop(path), self._earlier(path, seen) | renamed.get(path, {})
            if digest not in before:
                self._files[root + path] = hash((name, digest, *before))
        self._files |= {root + path: digest ^ name for path, digest in differing.items()}
        seen.append((store, versions))

    def _find_renamed(
        self, seen: Seen, store: OtherStore, versions: dict[str, int], differing: dict[str, int]
    ) -> dict[str, Copies]:
        """For each of a worktree's threads that an earlier one has under a name that it lacks."""
        if not (differing and isinstance(store, Worktree)):
            return {}
        by_mark: dict[bytes, Copies] = {}
        for other, held in seen:
            if isinstance(other, Worktree):
                for path in sorted(held.keys() - versions.keys()):
                    for mark in self._marks(other.repository, path):
                        by_mark.setdefault(mark, {}).setdefault(held[path], (other, path))
        found: dict[str, Copies] = {}
        for path in differing if by_mark else ():
            for mark in sorted(self._marks(store.repository, path) & by_mark.keys()):
                found.setdefault(path, {}).update(by_mark[mark])
        return found

    @staticmethod
    def _earlier(path: str, seen: Seen) -> Copies:
        """The first store to have each version."""
        return {held[path]: (store, path) for store, held in reversed(seen) if path in held}


@lru_cache(maxsize=16)
def looks(repository: Repository) -> dict[str, Look]:
    """The last of each kind, from which the index reads next."""
    return {}
