"""The folders that `browse --output` wrote in this clone, so that `redact` can name them."""

import os
from contextlib import suppress
from pathlib import Path

from gitthreads.git.repository import Repository


def page_folders(repository: Repository) -> list[str]:
    """Those that still have pages."""
    with suppress(OSError):
        names = os.fsdecode(_record(repository).read_bytes()).split("\0")
        return [name for name in names if name and Path(name, "index.html").exists()]
    return []


def remember_page_folder(repository: Repository, folder: Path) -> None:
    names = dict.fromkeys([*page_folders(repository), str(folder.resolve())])
    with suppress(OSError):  # as in a sandbox
        _record(repository).parent.mkdir(exist_ok=True)
        _record(repository).write_bytes(os.fsencode("\0".join(names)))


def _record(repository: Repository) -> Path:
    return Path(repository.shared_state_dir, "page-folders")
