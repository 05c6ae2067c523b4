"""The files as they are now, whether or not they are committed."""

import os
from collections.abc import Iterable
from functools import cached_property

from gitthreads.citations.fingerprint import Code, digest
from gitthreads.citations.reference import covers
from gitthreads.errors import FileError
from gitthreads.git.repository import in_work_tree
from gitthreads.git.timed import TimedGit
from gitthreads.store import paths
from gitthreads.store.fragments.folder import FOLDER
from gitthreads.system.files import read_file

_LARGEST_FILE = 64 << 20
# Writing a thread must not change a folder that the thread cites.
_NOT_CODE = tuple(f"{folder}/" for folder in (*paths.FOLDERS, FOLDER))


class WorkTree:
    def __init__(self, git: TimedGit) -> None:
        self._git = git
        self._code: dict[str, Code] = {}
        self._folders: dict[str, dict[str, str]] = {}

    def code(self, path: str) -> Code:
        """Raises FileError if the file cannot be read."""
        if path not in self._code:
            data = read_file(in_work_tree(self._git.repository, path), _LARGEST_FILE, path)
            if data is None:
                raise FileError("no such file", path=path)
            self._code[path] = Code(data)
        return self._code[path]

    @cached_property
    def files(self) -> set[str]:
        """Every file that git does not ignore, even one that a sparse checkout leaves out."""
        return (self._staged.keys() | set(self.added)) - self.deleted

    @cached_property
    def added(self) -> list[str]:
        return [path for path, status in self._status.items() if status == "??" or "A" in status]

    @cached_property
    def unstaged(self) -> list[str]:
        """The files that are new or edited."""
        return [path for path, status in self._status.items() if status[1] in "?AM"]

    @cached_property
    def deleted(self) -> set[str]:
        root = self._git.repository.root
        gone = (path for path, status in self._status.items() if "D" in status)
        return {path for path in gone if not os.path.lexists(f"{root}/{path}")}

    def has_deleted(self, path: str) -> bool:
        return any(covers(path, file) for file in self.deleted)

    def leaves_out(self, path: str) -> bool:
        """Whether a path that is not on disk is merely not checked out."""
        return path in self.files or self.has_folder(path) or self.in_empty_submodule(path)

    def has_folder(self, path: str) -> bool:
        return path.rstrip("/") + "/" in self.folders

    def in_empty_submodule(self, path: str) -> bool:
        root = self._git.repository.root
        return any(
            self._staged.get(above) == ""
            and not os.path.islink(f"{root}/{above}")
            and not os.path.lexists(f"{root}/{above}/.git")
            for above in (path[:at] for at, char in enumerate(path) if char == "/")
        )

    @cached_property
    def folders(self) -> set[str]:
        return folders_of(self.files)

    def blobs(self, folder: str) -> dict[str, str]:
        """The id that each file in the folder would have if it were committed."""
        if folder not in self._folders:
            self._folders[folder] = self._blobs(folder)
        return self._folders[folder]

    def _blobs(self, folder: str) -> dict[str, str]:
        inside = [path for path in self.files if is_code_in(folder, path)]
        edited = [path for path in inside if path in self._status and self._is_regular(path)]
        hashed = []
        if edited:
            stdin = "".join(f"./{path}\n" for path in edited)
            hashed = self._git.ask("hash-object", "--stdin-paths", stdin=stdin).text.split()
        staged = {path: blob for path in inside if (blob := self._staged.get(path))}
        return staged | dict(zip(edited, hashed, strict=True))

    def _is_regular(self, path: str) -> bool:
        location = self._git.repository.path(path)
        return "\n" not in path and os.path.isfile(location) and not os.path.islink(location)

    @cached_property
    def _staged(self) -> dict[str, str]:
        """The blob of each file, which is empty for a link or a submodule."""
        rows = (row.partition("\t") for row in self._git.ask("ls-files", "-z", "--stage").fields)
        return {path: facts[7:-2] if facts[:3] == "100" else "" for facts, _, path in rows}

    @cached_property
    def _status(self) -> dict[str, str]:
        options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames")
        rows = self._git.ask("status", *options, "--ignore-submodules").fields
        return {row[3:]: row[:2] for row in rows}


def folders_of(files: Iterable[str]) -> set[str]:
    parents = {path[: path.rfind("/") + 1] for path in files}
    return {path[: at + 1] for path in parents for at, char in enumerate(path) if char == "/"}


def is_code_in(folder: str, path: str) -> bool:
    return covers(folder, path) and not path.startswith(_NOT_CODE)


def folder_fingerprint(blobs: dict[str, str]) -> str:
    """Names are left out, so that a rename changes nothing."""
    return digest(sorted(blob.encode() for blob in blobs.values()))
