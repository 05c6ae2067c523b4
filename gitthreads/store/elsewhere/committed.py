"""Thread files as commits hold them."""

from collections.abc import Iterable

from gitthreads.errors import FileError, ThreadError, UsageError
from gitthreads.formats import limits
from gitthreads.formats.document import Document
from gitthreads.git.objects import folder_trees, read_objects, tree_files
from gitthreads.git.refs import resolve_commit
from gitthreads.git.repository import Repository
from gitthreads.model import Thread
from gitthreads.store import paths
from gitthreads.store.lookup import match_ref
from gitthreads.store.packages import visible_folders
from gitthreads.store.reading import parse_thread
from gitthreads.system.files import too_large
from gitthreads.text import one_line

# A path and the id of its blob.
File = tuple[str, str]


def require_commit(repository: Repository, revision: str) -> str:
    if commit := resolve_commit(repository, revision):
        return commit
    raise UsageError(f"no such commit: {revision}", hint="fetch it, or name another")


def thread_at(repository: Repository, ref: str, revision: str) -> Thread:
    """The thread that REF means in a commit."""
    files = list(thread_files(repository, [require_commit(repository, revision)]))
    exact = [(path, blob) for path, blob in files if ref in (path, paths.id_of(path))]
    read = {path: found for (path, _), found in read_threads(repository, exact or files).items()}
    titles = {
        path: "" if isinstance(found, FileError) else found.thread.title
        for path, found in read.items()
    }
    path = match_ref(ref, titles)
    if path is None:
        raise ThreadError(
            f"no thread matches {one_line(ref, 80)!r} at {revision}",
            hint="run `gitthreads list --all --everywhere`",
        )
    if isinstance(found := read[path], FileError):
        found.path = f"{revision}:{path}"
        raise found
    return found.thread


def thread_files(repository: Repository, commits: Iterable[str]) -> dict[File, list[str]]:
    """Each version of each thread file in these commits, with the commits that hold it."""
    wanted = list(commits)
    holders: dict[File, list[str]] = {}
    for folder in visible_folders(repository):
        trees = folder_trees(repository, wanted, folder)
        files = tree_files(repository, trees.values())
        inside: dict[File, list[str]] = {}
        for commit, tree in trees.items():
            for file in files.get(tree, {}).items():
                inside.setdefault(file, []).append(commit)
        for (name, blob), found in inside.items():
            if paths.is_thread_path(path := f"{folder}/{name}"):
                holders[path, blob] = found
    return holders


def read_threads(repository: Repository, files: Iterable[File]) -> dict[File, Document | FileError]:
    """Each file parsed, or why it cannot be."""
    wanted = list(files)
    blobs = read_objects(repository, (blob for _, blob in wanted))
    return {(path, blob): try_parse(repository, path, blobs.get(blob)) for path, blob in wanted}


def readable_threads(repository: Repository, files: Iterable[File]) -> list[Document]:
    read = read_threads(repository, files).values()
    return [document for document in read if isinstance(document, Document)]


def try_parse(repository: Repository, path: str, data: bytes | None) -> Document | FileError:
    if data is None:
        return FileError("git does not have its content", path=path, hint="run `git fetch`")
    if len(data) > limits.THREAD_BYTES:
        return too_large(path, limits.THREAD_BYTES)
    try:
        return parse_thread(repository, path, data)
    except FileError as error:
        return error
