"""GSD's paused work and open debug sessions. Nothing here writes to them."""

import os

from gitthreads.formats.limits import THREAD_BYTES
from gitthreads.git.repository import Repository, confined
from gitthreads.index.source import UNSETTLED, Record, Stamps
from gitthreads.system.files import read_file

NAME = "gsd"

_PLANNING = ".planning"
# Each holds a folder for every piece of work, in which that work may be paused.
_WORK_FOLDERS = ("phases", "spikes", "sketches", "deliberations", "quick")
_NOT_SESSIONS = ("knowledge-base.md", "readme.md", "index.md", "template.md")


def stamps(repository: Repository) -> Stamps:
    """They are few enough to compare by content every time."""
    return Stamps(dict.fromkeys(_paths(repository), UNSETTLED))


def read_bytes(repository: Repository, path: str) -> bytes:
    return read_file(confined(repository, path), THREAD_BYTES, path) or b""


def read(repository: Repository, path: str) -> Record | None:
    # The parsers would double the time of a hook that has nothing new to read.
    from gitthreads.sources.paused_record import paused_record

    return paused_record(repository, path, read_bytes(repository, path), NAME)


def _paths(repository: Repository) -> list[str]:
    def inside(folder: str) -> list[str]:
        try:
            return [f"{folder}/{name}" for name in sorted(os.listdir(repository.path(folder)))]
        except OSError:
            return []

    candidates = [".continue-here.md"]
    for root in (_PLANNING, *inside(f"{_PLANNING}/workstreams")):
        groups = [f"{root}/{name}" for name in _WORK_FOLDERS]
        folders = [root, *groups, *(folder for group in groups for folder in inside(group))]
        candidates += [f"{root}/HANDOFF.json", *(f"{one}/.continue-here.md" for one in folders)]
        candidates += [
            path
            for path in inside(f"{root}/debug")
            if path.endswith(".md") and os.path.basename(path).lower() not in _NOT_SESSIONS
        ]
    return [path for path in candidates if os.path.isfile(repository.path(path))]
