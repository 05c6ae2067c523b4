"""Committing changed threads, indexes, lessons and the ledger, and no other file."""

import os

from gitthreads.errors import FileError, not_committed
from gitthreads.formats.lines import is_conflict_marker
from gitthreads.git.commit import commit_paths
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.nested import uncommitted
from gitthreads.git.work_tree.status import how_to_share
from gitthreads.ledger.operations import Ledger
from gitthreads.store import paths
from gitthreads.store.fragments import folder as fragments
from gitthreads.store.fragments.folder import threads_of
from gitthreads.store.packages import every_folder
from gitthreads.store.reading import load
from gitthreads.store.scan import thread_paths
from gitthreads.store.secret_guard import screen
from gitthreads.system.files import read_file
from gitthreads.text import first_few, one_line, plural
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.learnings import has_only_generated_changes, learnings_path


def commit_changes(store: ThreadStore, message: str | None = None) -> str | None:
    """Commit the changed thread, index and ledger files; return the commit's id, if any."""
    repository = store.repository
    if cause := screen(repository, {"the message": message}):
        store.notify(f"{cause}, and is committed; if it is real, revoke it")
    is_own = bool(message)
    book = Ledger(repository)
    ledger = book.path
    learnings = learnings_path(repository)
    others = [learnings] if os.path.isabs(ledger) else [learnings, ledger]
    changed = uncommitted(repository, *every_folder(repository), *others, fragments.FOLDER)
    ignored = [path for path, state in changed.items() if state == "!!"]
    changed = {path: state for path, state in changed.items() if state != "!!"}
    _name_ignored(
        store,
        [
            p
            for p in ignored
            if paths.is_thread_path(p) or p == ledger or fragments.is_fragment_path(p)
        ],
    )
    threads = sorted(filter(paths.is_thread_path, changed))
    ours = [*threads, *(path for path in changed if paths.is_index_path(path) or path == ledger)]
    waiting = [p for p in changed if fragments.is_fragment_path(p) or p == fragments.SWITCH]
    if learnings in changed and has_only_generated_changes(repository):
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
        known = thread_paths(repository, *every_folder(repository)) if waiting else []
        threads = sorted({*threads, *threads_of(waiting, known).values()})
        recorded = fragments.key_of(ledger, ledger=True) in map(fragments.key_in, waiting)
        has_news = recorded or changed.get(ledger, "D").strip() != "D"
        evidence = [book.commit_message()] if has_news else []
        named = _subject(
            threads, recorded or ledger in ours, "fragments" if waiting else "the index"
        )
        subject = [named] if threads or not evidence else []
        message = "\n\n".join([*subject, *evidence])
    return commit_paths(repository, [*ours, *waiting], message, is_screened=is_own)


def _name_ignored(store: ThreadStore, ignored: list[str]) -> None:
    if ignored:
        names = one_line(first_few(ignored, 1))
        store.notify(
            f"left out what git ignores: {names}; {how_to_share(store.repository, ignored[0])}"
        )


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


def _subject(threads: list[str], with_ledger: bool, otherwise: str) -> str:
    names = [paths.id_of(path) for path in threads]
    if len(", ".join(names)) > 60:
        names = [plural(len(names), "thread")]
    names += ["the ledger"] if with_ledger else []
    return one_line(f"threads: update {', '.join(names) or otherwise}")
