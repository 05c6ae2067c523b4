"""Threads that a sparse checkout keeps out of the work tree."""

from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.status import sparse_paths
from gitthreads.store import paths
from gitthreads.store.fragments.folder import FOLDER
from gitthreads.store.packages import visible_folders
from gitthreads.text import plural


def hidden_threads(repository: Repository) -> list[str]:
    return list(
        filter(paths.is_thread_path, sparse_paths(repository, *visible_folders(repository)))
    )


def checkout_hint(hidden: list[str]) -> str:
    folders = sorted({paths.folder_of(path) for path in hidden})
    return f"run `git sparse-checkout add {' '.join(folders)}`"


def hidden_notice(repository: Repository) -> str | None:
    hidden = hidden_threads(repository)
    if not hidden:
        return hidden_fragments_notice(repository)
    return (
        f"the sparse checkout leaves out {plural(len(hidden), 'thread')}; {checkout_hint(hidden)}"
    )


def hidden_fragments_notice(repository: Repository) -> str | None:
    if not sparse_paths(repository, FOLDER):
        return None
    return f"the sparse checkout leaves out the fragments; run `git sparse-checkout add {FOLDER}`"
