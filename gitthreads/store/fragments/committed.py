"""Fragments as commits hold them."""

from __future__ import annotations

from gitthreads.errors import FileError
from gitthreads.git.objects import read_objects, tree_files
from gitthreads.git.repository import Repository
from gitthreads.store.fragments import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gitthreads.store.fragments.storage import Files


def files_in(repository: Repository, tree: str, key: str) -> Files:
    """The fragments with this key, in a version of the folder."""
    listed = tree_files(repository, [tree]).get(tree, {})
    blobs = {f"{folder.FOLDER}/{name}": blob for name, blob in listed.items() if "/" not in name}
    own = {path: blob for path, blob in blobs.items() if folder.key_in(path) == key}
    return files_among(own, read_objects(repository, own.values()))


def files_among(blobs: Mapping[str, str], contents: Mapping[str, bytes]) -> Files:
    return {
        path: contents[blob] if blob in contents else missing_blob(path)
        for path, blob in blobs.items()
    }


def missing_blob(path: str) -> FileError:
    return FileError("git does not have its content", path=path, hint="run `git fetch`")
