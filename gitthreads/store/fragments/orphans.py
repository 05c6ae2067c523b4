"""Fragments whose thread was moved or renumbered, and giving them its new name."""

import os
from contextlib import suppress

from gitthreads.errors import FileError
from gitthreads.formats.document import Document
from gitthreads.formats.fragments.change import Change, uid_of
from gitthreads.formats.fragments.text import Fragment
from gitthreads.git.repository import Repository
from gitthreads.model import Thread
from gitthreads.store import paths
from gitthreads.store.fragments import folder
from gitthreads.store.fragments.storage import (
    addressed,
    parse_files,
    remove_fragment,
    write_fragment,
)
from gitthreads.store.packages import every_folder
from gitthreads.store.reading import load, load_threads, parse_thread
from gitthreads.store.scan import thread_paths


def follow_moves(repository: Repository) -> list[tuple[str, str]]:
    """Rename each that has one possible thread; return the old and new paths. Hold the lock."""
    orphans = _orphans(repository)
    if not orphans:
        return []
    threads = list(load_threads(repository, thread_paths(repository, *every_folder(repository))))
    moved = []
    # With no uid, a later fragment may know its thread only by an earlier one's entry.
    followed: dict[str, list[Thread]] = {}
    for change in orphans:
        owners = [thread for thread in threads if _is_of(change, thread)]
        old = change.fragment
        if not change.uid:
            owners = followed[old.target] = followed.get(old.target) or owners
        if len(owners) == 1:
            new = addressed(old._replace(values={**old.values, "thread": owners[0].path}))
            write_fragment(repository, new)
            remove_fragment(repository, old.path)
            moved.append((old.path, new.path))
    return moved


def with_orphans(repository: Repository, document: Document) -> Document:
    """The thread, with the fragments that it left under its old name when it was moved."""
    path, adopted = document.summary.path, []
    for key, names in folder.listing(repository).items():
        if key.endswith(folder.LEDGER) or _is_in_usual_place(repository, key, names[0]):
            continue
        first = parse_files(folder.read_files(repository, names[:1]))[0]
        with suppress(FileError):
            is_orphan = first and not os.path.lexists(repository.path(first[0].target))
            if is_orphan and _is_of(Change(first[0]), document.thread):
                adopted += names
    if not adopted:
        return document
    files = folder.read_files(repository, [*adopted, *folder.fragment_paths(repository, path)])
    return parse_thread(repository, path, (document.unfolded or document).source.data, files)


def _is_in_usual_place(repository: Repository, key: str, name: str) -> bool:
    """Whether a fragment's name alone leads to its thread, which saves reading it."""
    stem = name.rpartition("/")[2].rsplit(".", 3)[0]
    guesses = (paths.path_of(stem, kt) for kt in (False, True))
    return any(
        folder.key_of(one) == key and os.path.lexists(repository.path(one)) for one in guesses
    )


def _orphans(repository: Repository) -> list[Change]:
    found = []
    for key, names in folder.listing(repository).items():
        if key.endswith(folder.LEDGER):
            continue
        fragments = parse_files(folder.read_files(repository, names))[0]
        with suppress(FileError):  # every reader names a file that cannot be read
            found += _without_thread(repository, fragments)
    return found


def _without_thread(repository: Repository, fragments: list[Fragment]) -> list[Change]:
    if not fragments or not paths.is_thread_path(fragments[0].target):
        return []
    document = load(repository, fragments[0].target)
    changes = map(Change, fragments)
    return [
        one for one in changes if not (document and one.is_for(document.summary, document.uids))
    ]


def _is_of(change: Change, thread: Thread) -> bool:
    if change.uid:
        return change.uid in (uid_of(thread), *(uid[:16] for uid in thread.uids))
    has_name = thread.path.rpartition("/")[2] == change.fragment.target.rpartition("/")[2]
    return any(entry.id == change.after for entry in thread.entries) if change.after else has_name
