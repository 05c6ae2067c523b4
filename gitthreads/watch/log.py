"""The watch log, and the state that one tick saves for the next."""

import os

from gitthreads.git.repository import Repository
from gitthreads.system.files import as_file_error, read_file
from gitthreads.text import one_line
from gitthreads.watch.records import Records

_ROTATE_BYTES = 4 << 20


class WatchLog:
    def __init__(self, repository: Repository) -> None:
        self.state = Records(repository, "watch", "tick", {"seen": dict, "rung": list})
        self._path = os.path.join(self.state.folder, "watch.log")

    def append(self, line: str) -> None:
        """The caller holds `state.lock()`."""
        try:
            if os.path.exists(self._path) and os.path.getsize(self._path) > _ROTATE_BYTES:
                os.replace(self._path, self._path + ".1")
            with open(self._path, "ab") as file:
                file.write(one_line(line).encode() + b"\n")
        except OSError as error:
            raise as_file_error("write", self._path, error) from error

    def lines(self) -> list[str]:
        data = read_file(self._path, 2 * _ROTATE_BYTES) or b""
        return data.decode("utf-8", "replace").splitlines()
