"""Committing changed threads, indexes, lessons and the ledger, and no other file."""

import os
from collections.abc import Callable

from gitthreads.git.commit import commit_paths, not_committed
from gitthreads.git.status import changed_paths
from gitthreads.store import paths
from gitthreads.store.learnings import has_only_generated_changes, learnings_path
from gitthreads.store.store import ThreadStore
from gitthreads.text import one_line, plural


def commit_changes(
    store: ThreadStore, message: str | None, ledger: str, describe_ledger: Callable[[], str]
) -> str | None:
    repository = store.repository
    learnings = learnings_path(repository)
    others = [learnings] if os.path.isabs(ledger) else [learnings, ledger]
    changed = changed_paths(repository, *paths.FOLDERS, *others, ignored=True)
    threads = sorted(filter(paths.is_thread_path, changed))
    ours = [*threads, *(path for path in changed if paths.is_index_path(path) or path == ledger)]
    if changed.get(learnings, "!!") != "!!" and has_only_generated_changes(repository):
        ours.append(learnings)
    if conflicted := next((path for path in ours if "U" in changed[path]), None):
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


def _subject(threads: list[str], with_ledger: bool) -> str:
    names = [paths.id_of(path) for path in threads]
    if len(", ".join(names)) > 60:
        names = [plural(len(names), "thread")]
    names += ["the ledger"] if with_ledger else []
    return one_line(f"threads: update {', '.join(names) or 'the index'}")
