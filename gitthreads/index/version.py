"""A number that changes with the code that fills the index, so no release reads another's."""

import os
import sys
from functools import cache
from zlib import crc32

from gitthreads import __version__

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_HASH_CHARACTERS = 43
_FILLING = ("citations", "config", "formats", "index", "knowledge", "ledger", "sources", "store")


@cache
def code_version() -> int:
    code = _installed_code() or _checked_out_code()
    return hash((sys.hexversion, crc32(__version__.encode()), code)) % (2**31 - 1) + 1


def _installed_code() -> int | None:
    """From the installer's list of hashes, so that two installations of one wheel agree."""
    try:
        with open(f"{_PACKAGE}-{__version__}.dist-info/RECORD", "rb") as file:
            after_names = file.read().split(b".py,sha256=")[1:]
    except OSError:
        return None
    return sum([crc32(text[:_HASH_CHARACTERS]) for text in after_names])


def _checked_out_code() -> int:
    files = [f"{_PACKAGE}/{name}" for name in os.listdir(_PACKAGE)]
    for package in _FILLING:
        for folder, subfolders, names in os.walk(f"{_PACKAGE}/{package}"):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            files += [f"{folder}/{name}" for name in names]
    stats = (os.stat(file) for file in sorted(files) if file.endswith(".py"))
    return hash(tuple((info.st_size, info.st_mtime_ns) for info in stats))
