"""Keeping index.json current. Callers hold the write lock."""

import json
import os

from gitthreads.errors import FileError
from gitthreads.formats.json.index_json import BETWEEN_ROWS, foreign_keys, render_index
from gitthreads.git.clone import worktree_state_dir
from gitthreads.git.repository import Repository, confined
from gitthreads.git.work_tree.status import is_ignored, start_listing_ignored
from gitthreads.index.index import Index
from gitthreads.model import short_hash
from gitthreads.sources import threads
from gitthreads.store import paths
from gitthreads.store.atomic_write import write_file
from gitthreads.store.fragments import folder as fragments
from gitthreads.store.packages import visible_folders
from gitthreads.store.scan import has_threads
from gitthreads.store.sparse import checkout_hint, hidden_threads
from gitthreads.store.updating import update_file
from gitthreads.system.files import make_folder, read_file
from gitthreads.system.lock import WriteLock
from gitthreads.threads.store import ThreadStore

_INDEX_BYTES = 1 << 30


def is_kept_current(repository: Repository, folder: str) -> bool:
    """With fragments, the index waits for the fold."""
    return is_wanted(repository, folder) and not fragments.is_on(repository)


def is_wanted(repository: Repository, folder: str) -> bool:
    path = paths.index_path(folder)
    return paths.is_kt(path) or os.path.lexists(repository.path(path))


def stale_indexes(repository: Repository, *folders: str) -> dict[str, bytes]:
    """What each of these folders' indexes should hold, for those that hold something else."""
    stale = {}
    for path in map(paths.index_path, folders):
        current = read_file(confined(repository, path), _INDEX_BYTES, path)
        if (wanted := _wanted(repository, path, current)) and wanted != current:
            stale[path] = wanted
    return stale


def _wanted(repository: Repository, path: str, current: bytes | None) -> bytes | None:
    """None where there is no index, and no thread to list in one."""
    folder, package = paths.folder_of(path), paths.package_of(path)
    # A package's threads are seen only from inside it.
    inside = Repository.discover(repository.path(package)) if package else repository
    hidden = hidden_threads(inside)
    if any(paths.folder_of(thread) == folder for thread in hidden):
        cause = "cannot be rebuilt while the sparse checkout leaves threads out"
        raise FileError(cause, path=path, hint=checkout_hint(hidden))
    rows = b""
    # An empty KT folder must not make a store of markdown threads be indexed.
    if has_threads(inside, folder):
        ignoring = start_listing_ignored(repository, folder)
        index = Index(inside, threads)
        if (ignored := ignoring.wait().fields) and is_ignored(repository, path):
            ignored = []
        rows = index.query(lambda _: _rows(index, folder, index.files(ignored)))
    if current is None and not rows:
        return None
    wanted = render_index(rows)
    # As git checks it out with core.autocrlf.
    return wanted.replace(b"\n", b"\r\n") if current and b"\r\n" in current[:8] else wanted


def _rows(index: Index, folder: str, left_out: list[int]) -> bytes:
    """SQLite keeps them in order, and joins them in a quarter of the time that Python takes."""
    start = folder.encode("utf-8", "surrogatepass")
    [(rows,)] = index.rows(
        "SELECT CAST(group_concat(text, ?) AS BLOB) FROM (SELECT text FROM index_rows "
        f"WHERE place BETWEEN ? AND ? AND file NOT IN ({','.join(map(str, left_out))}) "
        "ORDER BY place)",
        *(BETWEEN_ROWS, start + b"/0", start + b"/:"),  # a number follows the folder
    )
    return rows or b""


def write_indexes(repository: Repository, *folders: str) -> list[str]:
    """Bring these folders' indexes up to date, and return the paths that changed."""
    return [paths.index_path(folder) for folder in folders if _write_index(repository, folder)]


def _write_index(repository: Repository, folder: str) -> bool:
    path = paths.index_path(folder)
    location = confined(repository, path)

    def rebuilt(current: bytes | None) -> bytes | None:
        wanted = _wanted(repository, path, current)
        if current and current != wanted and (foreign := foreign_keys(current)):
            # Aether's index is not in git, so nothing else would have them.
            text, state = json.dumps(foreign, indent=2), worktree_state_dir(repository)
            make_folder(state)
            write_file(f"{state}/index-keys-{short_hash(text)}.json", text.encode())
        return wanted

    return update_file(repository, location, path, rebuilt)


def regenerate_index(store: ThreadStore, *, check: bool = False) -> list[str]:
    """Rewrite each stale index.json, and return their paths. `check` writes nothing."""
    folders = [
        folder
        for folder in visible_folders(store.repository)
        if folder in paths.FOLDERS or is_wanted(store.repository, folder)
    ]
    if check:
        kept = [folder for folder in folders if is_kept_current(store.repository, folder)]
        return list(stale_indexes(store.repository, *kept))
    with WriteLock(store.root):
        return write_indexes(store.repository, *folders)
