"""A disposable file of named, checksummed sections, replaced whole so that writers cannot clash."""

from __future__ import annotations

import marshal
import os
import sys
from zlib import crc32

from gitthreads import __version__
from gitthreads.system.files import open_without_blocking

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Any

_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
_fingerprint: list[int] = []


def code_fingerprint() -> int:
    """Changes with the code that derives cached values, so no release reads another's."""
    if not _fingerprint:
        code = _installed_code() or _checked_out_code()
        _fingerprint.append(hash((sys.hexversion, crc32(__version__.encode()), code)))
    return _fingerprint[0]


def _installed_code() -> int | None:
    """From the installer's list of hashes, so that two installations of one wheel share a cache."""
    try:
        with open(f"{_PACKAGE}-{__version__}.dist-info/RECORD", "rb") as file:
            rows = file.read().splitlines()
    except OSError:
        return None
    return sum([crc32(row) for row in rows if row.startswith(b"gitthreads/") and b".py," in row])


def _checked_out_code() -> int:
    modules = "errors model secrets times text system/files"
    sources = [f"{_PACKAGE}/{name}.py" for name in modules.split()]
    for package in ("formats", "knowledge", "store", "citations", "recall"):
        sources += _source_files(f"{_PACKAGE}/{package}")
    return hash(tuple((info.st_size, info.st_mtime_ns) for info in map(os.stat, sorted(sources))))


def _source_files(folder: str) -> list[str]:
    found = []
    for entry in os.scandir(folder):
        if entry.name.endswith(".py"):
            found.append(entry.path)
        elif entry.name != "__pycache__" and entry.is_dir():
            found += _source_files(entry.path)
    return found


def read_sections(location: str, names: Iterable[str]) -> dict[str, Any] | None:
    """The named sections, or None when the file is missing, damaged or another release's."""
    try:
        with open(location, "rb", buffering=0, opener=open_without_blocking) as file:
            size, checksum = (int.from_bytes(file.read(4)) for _ in range(2))
            header = file.read(min(size, 4096))
            if not header or crc32(header) != checksum:
                return None
            fingerprint, offsets = marshal.loads(header)
            if fingerprint != code_fingerprint():
                return None
            sections = {}
            for name in names:
                offset, length, checksum = offsets[name]
                data = os.pread(file.fileno(), length, 8 + size + offset)
                if len(data) != length or crc32(data) != checksum:
                    return None
                sections[name] = marshal.loads(data)
            return sections
    except (OSError, EOFError, ValueError, TypeError, KeyError):
        return None


def discard(location: str) -> None:
    """Remove the file or folder at a cache's path."""
    try:
        os.unlink(location)
    except FileNotFoundError:
        return
    except OSError:
        if not os.path.isdir(location):
            raise
        import shutil

        shutil.rmtree(location)


def make_folder(folder: str) -> None:
    """Make a cache's folder, even where a stray file has its name."""
    if os.path.isdir(folder):
        return
    try:
        os.makedirs(folder, exist_ok=True)
    except FileExistsError:
        os.unlink(folder)
        os.mkdir(folder)


def write_sections(location: str, sections: Mapping[str, Any]) -> None:
    """Save the sections if the folder allows it; a cache that cannot be written is skipped."""
    offsets, bodies, offset = {}, [], 0
    for name, value in sections.items():
        bodies.append(body := marshal.dumps(value))
        offsets[name] = (offset, len(body), crc32(body))
        offset += len(body)
    header = marshal.dumps((code_fingerprint(), offsets))
    # Writers share one name, so kills leave one file at most. Checksums catch a mixed file.
    temporary = f"{location}.tmp"
    try:
        make_folder(os.path.dirname(location))
        discard(temporary)
        with open(temporary, "xb") as file:
            file.writelines([len(header).to_bytes(4), crc32(header).to_bytes(4), header, *bodies])
        try:
            os.replace(temporary, location)
        except IsADirectoryError:
            discard(location)
            os.replace(temporary, location)
    except OSError:
        try:
            os.unlink(temporary)
        except OSError:
            return
