"""Knowing a thread under another file name, without parsing it."""

import re
from contextlib import suppress

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.sources.threads import read_bytes

_UID = rb'(?:<!-- uid |"uid": ?")([0-9a-f]{16})'
_TITLE = rb'(?m)^# (.*\S)|"title": ?("(?:[^"\\]|\\.)*")'


def marks_of(worktree: Repository, path: str) -> set[bytes]:
    """What a rename keeps: the thread's uids, or if it has none its title."""
    with suppress(FileError):
        data = read_bytes(worktree, path).rpartition(b"\0")[2]  # without its fragments
        if uids := re.findall(_UID, data):
            return set(uids)
        if title := re.search(_TITLE, data):
            return {title[1] or title[2]}
    return set()
