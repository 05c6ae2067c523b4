"""Threads beyond this checkout: yours, linked clones' and other worktrees'.

Each has an absolute path, and an id that starts with its store's name. A reader sees them only if
it asks for these sources. Where there is no such store, a hook loads only this module.
"""

import os
from collections.abc import Callable

from gitthreads.config.folders import data_folder
from gitthreads.git.repository import Repository
from gitthreads.index.source import Record, Stamps
from gitthreads.knowledge.statement import LINKS, WORKTREES
from gitthreads.text import PERSONAL, PRIVATE


class OtherStores:
    """The stores of one kind. There can be none unless the folder that `sign` gives exists."""

    def __init__(self, name: str, sign: Callable[[Repository], str]) -> None:
        self.NAME = name
        self._sign = sign

    def may_exist(self, repository: Repository) -> bool:
        return os.path.isdir(self._sign(repository))

    def stamps(self, repository: Repository) -> Stamps:
        if not self.may_exist(repository):
            return Stamps({})
        from gitthreads.sources.stores.differences import Look, looks

        look = looks(repository)[self.NAME] = Look(repository, self.NAME)
        return look.stamps

    def read_bytes(self, repository: Repository, path: str) -> bytes:
        """Its stamp is made from all that its record is."""
        from gitthreads.sources.stores.differences import looks

        return b"%d" % looks(repository)[self.NAME].stamps.files[path]

    def read(self, repository: Repository, path: str) -> Record | None:
        from gitthreads.sources.stores.differences import looks
        from gitthreads.sources.stores.record import read_record

        return read_record(looks(repository)[self.NAME].version(path), self.NAME)


private = OtherStores(PRIVATE, lambda _: f"{data_folder()}/{PRIVATE}")
personal = OtherStores(PERSONAL, lambda _: f"{data_folder()}/{PERSONAL}")
linked = OtherStores(LINKS, lambda repository: f"{repository.shared_state_dir}/{LINKS}")
worktrees = OtherStores(WORKTREES, lambda repository: f"{repository.common_dir}/{WORKTREES}")

YOURS = (private, personal)
WITH_RULES = (*YOURS, linked)
OTHERS = (*WITH_RULES, worktrees)
