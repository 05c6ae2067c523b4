"""Which threads of the other stores may say something new. Most are copies, and go unparsed."""

from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.index.source import Stamps, digest_of
from gitthreads.knowledge.statement import LINKS, WORKTREES
from gitthreads.sources.stores.kinds import OtherStore, Worktree, stores_of


class Version(NamedTuple):
    """A thread in a store. `earlier` are the stores that outrank it and have the same path."""

    reader: Repository
    store: OtherStore
    path: str
    earlier: list[OtherStore]
    stamp: int


def look(repository: Repository, kind: str) -> Stamps:
    files, errors = {}, []
    stores = stores_of(repository, kind)
    earlier: list[tuple[OtherStore, dict[str, int]]] = []
    if stores and kind in (LINKS, WORKTREES):
        here = Worktree(repository, repository)
        earlier.append((here, here.versions()))
    ours = earlier[0][1] if earlier else {}
    for link in stores_of(repository, LINKS) if stores and kind == WORKTREES else ():
        with suppress(GitthreadsError):  # the links' own source names it
            earlier.append((link, link.versions()))
    for store in stores:
        try:
            versions = store.versions()
        except GitthreadsError as error:
            errors.append(FileError(error.message, path=store.root, hint=error.hint))
            continue
        for path, digest in versions.items() - ours.items() if versions != ours else ():
            before = {each[path]: other for other, each in reversed(earlier) if path in each}
            if digest not in before:
                stamp = digest_of(f"{store.name!a}{digest}{[*before]}".encode())
                files[location := f"{store.root}/{path}"] = stamp
                version = Version(repository, store, path, [*before.values()], stamp)
                last_seen(repository)[location] = version
        earlier.append((store, versions))
    return Stamps(dict(sorted(files.items())), errors)


@lru_cache(maxsize=16)
def last_seen(repository: Repository) -> dict[str, Version]:
    """What `look` found, by absolute path, for the index to read next."""
    return {}
