"""The folder that pages go in, which may also hold files that are not ours.

Each file ends with a stamp: its own name and a checksum. A copy has the wrong name and an edited
page the wrong checksum, so neither is ever removed.
"""

from collections.abc import Iterable
from pathlib import Path
from zlib import crc32

from gitthreads.errors import FileError


class Output:
    """It refuses, before writing anything, if another program's file has one of the `names`."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self._folder = folder
        self._names = set(names)
        for name in sorted(self._names):
            path = folder / name
            is_linked = path.is_symlink() or (path.parent != folder and path.parent.is_symlink())
            if is_linked or (path.exists() and not _may_replace(path, name)):
                cause = "gitthreads did not write this, and will not replace it"
                raise FileError(cause, path=str(path), hint="give `--output` another folder")

    def write(self, name: str, text: str) -> None:
        path = self._folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_stamped(name, text.encode("utf-8", "backslashreplace")))

    def remove_outdated(self, subfolder: str) -> None:
        """Remove the pages of threads that are gone."""
        for path in (self._folder / subfolder).glob("*.html"):
            name = f"{subfolder}/{path.name}"
            if name not in self._names and path.is_file() and not path.is_symlink():
                data = path.read_bytes()
                if data == _stamped(name, data[:-1].rpartition(b"\n")[0]):
                    path.unlink()


def _signature(name: str) -> bytes:
    return f"written by gitthreads browse as {name},".encode("utf-8", "surrogateescape")


def _stamped(name: str, body: bytes) -> bytes:
    comment = b"\n<!-- %s %08x -->\n" if name.endswith(".html") else b"\n/* %s %08x */\n"
    return body + comment % (_signature(name), crc32(body))


def _may_replace(path: Path, name: str) -> bool:
    """An empty file is what a killed build leaves."""
    return path.is_file() and (not (data := path.read_bytes()) or _signature(name) in data[-400:])
