"""Telling an edit of a thread from another thread that only looks like it."""

from gitthreads.branches.identity import identity, resembles
from gitthreads.formats.document import Document
from gitthreads.git.changes import file_edits
from gitthreads.git.repository import Repository
from gitthreads.model import Thread
from gitthreads.store import paths
from gitthreads.threads.elsewhere.committed import read_threads


def is_edit(repository: Repository, before: Thread, after: Thread) -> bool:
    """A new title needs proof: a shared uid, or a commit that changed it."""
    if not resembles(before, after):
        return False
    if before.title == after.title or not set(before.uids).isdisjoint(after.uids):
        return True
    files, known = {after.path}, {identity(after)}
    for old, new in file_edits(repository, paths.folder_of(after.path)):
        if new[0] not in files:
            continue
        files.add(old[0])
        read = read_threads(repository, [old, new])
        was, now = read[old], read[new]
        if isinstance(was, Document) and isinstance(now, Document):
            known |= {identity(was.thread)} if identity(now.thread) in known else set()
        if identity(before) in known:
            return True
    return False
