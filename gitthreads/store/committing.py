"""Committing changed threads, indexes, lessons and the ledger, and no other file."""

import os
from collections.abc import Callable

from gitthreads.errors import FileError
from gitthreads.formats.document import is_conflict_marker
from gitthreads.git.commit import commit_paths, not_committed
from gitthreads.git.nested import uncommitted
from gitthreads.git.repository import Repository
from gitthreads.store import paths
from gitthreads.store.learnings import has_only_generated_changes, learnings_path
from gitthreads.store.packages import every_folder
from gitthreads.store.reading import load
from gitthreads.store.store import ThreadStore
from gitthreads.system.files import read_file
from gitthreads.text import one_line, plural


def commit_changes(
    store: ThreadStore, message: str | None, ledger: str, describe_ledger: Callable[[], str]
) -> str | None:
    repository = store.repository
    learnings = learnings_path(repository)
    others = [learnings] if os.path.isabs(ledger) else [learnings, ledger]
    changed = uncommitted(repository, *every_folder(repository), *others)
    threads = sorted(filter(paths.is_thread_path, changed))
    ours = [*threads, *(path for path in changed if paths.is_index_path(path) or path == ledger)]
    if changed.get(learnings, "!!") != "!!" and has_only_generated_changes(repository):
        ours.append(learnings)
    if conflicted := next((path for path in ours if _has_markers(repository, path)), None):
        raise not_committed("it has a merge conflict", "run `gitthreads reconcile`", conflicted)
    moved = {os.path.basename(path) for path in threads if "D" not in changed[path]}
    for path in threads:
        if "D" in changed[path] and os.path.basename(path) not in moved:
            store.notify(
                f"{path} is deleted, which `gitthreads verify` refuses; close a thread instead"
            )
    if not message:
        evidence = [describe_ledger()] if changed.get(ledger, "D").strip() != "D" else []
        subject = [_subject(threads, ledger in ours)] if threads or not evidence else []
        message = "\n\n".join([*subject, *evidence])
    return commit_paths(repository, ours, message)


def _has_markers(repository: Repository, path: str) -> bool:
    """git no longer calls a file conflicted once it has been added, or the merge reset."""
    data = read_file(repository.path(path), 1 << 30, path) or b""
    if b"<<<<<<<" not in data or not any(
        map(is_conflict_marker, data.decode("latin-1").split("\n"))
    ):
        return False
    try:  # a thread that can be read only quotes them
        return not (paths.is_thread_path(path) and load(repository, path))
    except FileError:
        return True


def _subject(threads: list[str], with_ledger: bool) -> str:
    names = [paths.id_of(path) for path in threads]
    if len(", ".join(names)) > 60:
        names = [plural(len(names), "thread")]
    names += ["the ledger"] if with_ledger else []
    return one_line(f"threads: update {', '.join(names) or 'the index'}")
