"""Reading fragments from commits, parsing them, and writing a new one."""

import os
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from gitthreads.errors import FileError
from gitthreads.formats.fragments.text import Fragment, parse_fragment, render_fragment
from gitthreads.git.objects import read_objects, tree_files
from gitthreads.git.repository import Repository, confined
from gitthreads.git.work_tree.nested import holder_of
from gitthreads.store.atomic_write import write_file
from gitthreads.store.fragments import folder
from gitthreads.system.files import as_file_error

# Each fragment's path with its bytes, or with why they cannot be read.
Files = Mapping[str, bytes | FileError]


def parse_files(files: Files) -> tuple[list[Fragment], list[FileError]]:
    """The fragments in the order of writing, and what is wrong with any others."""
    found, errors = [], []
    for path, data in files.items():
        try:
            if isinstance(data, FileError):
                raise data
            fragment = parse_fragment(data, path)
            key = folder.key_of(fragment.target, ledger="ledger" in fragment.values)
            if key != folder.key_in(path):
                raise fragment.error("its name is not for the file that it names", 1)
            found.append(fragment)
        except FileError as error:
            errors.append(error)
    return sorted(found, key=lambda fragment: fragment.id), errors


def is_used_for(repository: Repository, target: str, *, ledger: bool = False) -> bool:
    """Whether a change to this file is written as a fragment."""
    if not folder.is_on(repository):  # a change must not get ahead of those that are waiting
        return bool(folder.fragment_paths(repository, target, ledger=ledger))
    # Another repository's file, as in a submodule, is not merged with this one's branches.
    return holder_of(repository, confined(repository, target)) is repository


def new_fragment(values: dict[str, object], body: str, earlier: list[str]) -> Fragment:
    """Its id sorts after those in the `earlier` paths, whatever their writers' clocks said."""
    moment = datetime.now(UTC).replace(tzinfo=None)
    last = max((path.rsplit(".", 2)[1] for path in earlier), default="")
    try:
        seen = datetime.fromisoformat(f"{last[:8]}T{last[9:15]}.{last[16:22]}")
        moment = max(moment, seen + timedelta(microseconds=1))
    except (ValueError, OverflowError):
        pass  # there is none, or it was renamed by hand
    fragment = Fragment("", f"{moment:%Y%m%d-%H%M%S-%f}-{os.urandom(6).hex()}", values, body)
    return addressed(fragment)


def addressed(fragment: Fragment) -> Fragment:
    """The fragment under the name that its target gives it."""
    path = folder.path_for(fragment.target, fragment.id, ledger="ledger" in fragment.values)
    return fragment._replace(path=path)


def write_fragment(repository: Repository, fragment: Fragment) -> None:
    write_file(confined(repository, fragment.path), render_fragment(fragment), fragment.path)


def remove_fragment(repository: Repository, path: str) -> None:

    try:
        os.unlink(os.path.join(confined(repository, folder.FOLDER), os.path.basename(path)))
    except FileNotFoundError:
        return
    except OSError as error:
        raise as_file_error("remove", path, error) from error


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
