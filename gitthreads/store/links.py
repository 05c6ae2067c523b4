"""The other clones that this one reads. The list is in the git dir, where no pull reaches."""

import os
from contextlib import suppress
from typing import NamedTuple

from gitthreads.errors import UsageError
from gitthreads.git.repository import Repository
from gitthreads.system.files import names_in, read_plain_file


class Link(NamedTuple):
    """Another local clone. Its `name` labels what it says, and starts its threads' ids."""

    name: str
    path: str

    @property
    def gone(self) -> bool:
        return clone_of(self) is None

    def to_json(self) -> dict[str, object]:
        return {"name": self.name, "path": self.path, "gone": self.gone}


def clone_of(link: Link) -> Repository | None:
    """A repository around its folder is not the one that was linked."""
    with suppress(UsageError):
        found = Repository.discover(link.path)
        return found if found.root == os.path.realpath(link.path) else None
    return None


def links_folder(repository: Repository) -> str:
    """It has a file for each link, which holds its path."""
    return f"{repository.shared_state_dir}/links"


def read_links(repository: Repository) -> list[Link]:
    folder = links_folder(repository)
    held = ((name, read_plain_file(f"{folder}/{name}", 1 << 16)) for name in names_in(folder))
    return [Link(name, os.fsdecode(path)) for name, path in held if path]
