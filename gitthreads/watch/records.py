"""This machine's state for seats and heartbeats: small JSON files under the common git dir."""

import json
import os
from typing import Any
from zlib import crc32

from gitthreads.agents.adapters import WITH_HOOKS
from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.store.atomic_write import write_file
from gitthreads.system import identity
from gitthreads.system.files import read_file
from gitthreads.system.lock import LOCK_SECONDS, WriteLock, lock_state_folder

Fields = dict[str, Any]
_SANDBOXES = ("bwrap", *filter(None, (agent.sandbox_process for agent in WITH_HOOKS)))
_LIMIT = 8 << 20


def is_hidden(process: str) -> bool:
    """Whether an agent's sandbox keeps us from seeing the process that a record names."""
    return identity.is_hidden(process, _SANDBOXES)


class Records:
    """One kind of record, a file for each name. `shape` gives each field's type."""

    def __init__(
        self, repository: Repository, folder: str, kind: str, shape: dict[str, type]
    ) -> None:
        self.folder = os.path.join(repository.shared_state_dir, folder)
        self._kind = kind
        self._shape = shape

    def path(self, name: str, kind: str | None = None) -> str:
        # The checksum keeps apart names that differ only in letter case or punctuation.
        stem = "".join(char if char.isascii() and char.isalnum() else "-" for char in name[:40])
        checksum = crc32(name.encode("utf-8", "surrogatepass"))
        return os.path.join(self.folder, f"{stem}-{checksum:08x}.{kind or self._kind}")

    def lock(self, seconds: float = LOCK_SECONDS) -> WriteLock:
        """Hold this to write. It covers every kind of record in the folder."""
        return lock_state_folder(self.folder, seconds)

    def read(self, name: str) -> Fields | None:
        return self._load(self.path(name))

    def read_unless_damaged(self, name: str) -> Fields | None:
        """None for a damaged record too, for callers that will replace it anyway."""
        try:
            return self.read(name)
        except FileError:
            return None

    def read_all(self, errors: list[FileError]) -> list[Fields]:
        found = []
        for entry in sorted(os.listdir(self.folder)) if os.path.isdir(self.folder) else ():
            try:
                if entry.endswith(f".{self._kind}"):
                    found.append(self._load(os.path.join(self.folder, entry)))
            except FileError as error:
                errors.append(error)
        return [record for record in found if record]

    def write(self, name: str, record: Fields) -> None:
        write_file(self.path(name), json.dumps(record).encode() + b"\n")

    def remove(self, name: str, *other_kinds: str) -> None:
        for path in (self.path(name, kind) for kind in (self._kind, *other_kinds)):
            if os.path.lexists(path):
                os.unlink(path)

    def _load(self, path: str) -> Fields | None:
        data = read_file(path, _LIMIT)
        if data is None:
            return None
        try:
            record = json.loads(data)
            if all(isinstance(record[key], kind) for key, kind in self._shape.items()):
                return {key: record[key] for key in self._shape}
        except (ValueError, KeyError, TypeError, RecursionError):
            pass
        raise FileError(f"a damaged {self._kind} record", path=path, hint="delete the file")
