"""Fragments as commits hold them."""

from __future__ import annotations

from gitthreads.errors import FileError
from gitthreads.git.objects import read_objects
from gitthreads.git.process import ask
from gitthreads.git.repository import Repository
from gitthreads.store.fragments import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gitthreads.store.fragments.files import Files


def blobs_in(repository: Repository, tree: str) -> dict[str, str]:
    """The blob of each fragment in a version of the folder."""
    records = ask(repository, "ls-tree", "-z", "--full-tree", tree).checked().fields
    rows = (record.partition("\t") for record in records if record.startswith("100"))
    return {f"{folder.FOLDER}/{name}": about.split()[2] for about, _, name in rows}


def read_blobs(repository: Repository, blobs: Mapping[str, str]) -> Files:
    return files_among(blobs, read_objects(repository, blobs.values()))


def files_among(blobs: Mapping[str, str], contents: Mapping[str, bytes]) -> Files:
    cause = "git does not have its content"
    return {
        path: contents[blob]
        if blob in contents
        else FileError(cause, path=path, hint="run `git fetch`")
        for path, blob in blobs.items()
    }
