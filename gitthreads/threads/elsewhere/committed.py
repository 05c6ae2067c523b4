"""Thread files as commits hold them."""

from collections.abc import Collection, Iterable

from gitthreads.errors import FileError, ThreadError
from gitthreads.formats import limits
from gitthreads.formats.document import Document
from gitthreads.git.objects import folder_trees, read_objects, tree_files
from gitthreads.git.refs import require_commit
from gitthreads.git.repository import Repository
from gitthreads.store import paths
from gitthreads.store.fragments import folder as fragments
from gitthreads.store.fragments.applying import parse_file
from gitthreads.store.fragments.storage import Files, files_among, missing_blob
from gitthreads.store.packages import visible_folders
from gitthreads.system.files import too_large
from gitthreads.text import one_line
from gitthreads.threads.names.lookup import match_ref

# A path and the id of its blob.
File = tuple[str, str]
# A thread's file, then its fragments.
Version = tuple[File, ...]


def document_at(repository: Repository, ref: str, revision: str) -> Document:
    """The thread that REF means in a commit."""
    versions = list(thread_versions(repository, [require_commit(repository, revision)]))
    exact = [one for one in versions if ref in (one[0][0], paths.id_of(one[0][0]))]
    read = {one[0][0]: found for one, found in read_versions(repository, exact or versions).items()}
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
    return found


def thread_files(
    repository: Repository, commits: Iterable[str], *folders: str
) -> dict[File, list[str]]:
    """Each version of each thread file in these commits, with the commits that hold it."""
    held = _files_under(repository, commits, folders or visible_folders(repository))
    return {file: inside for file, inside in held.items() if paths.is_thread_path(file[0])}


def thread_versions(
    repository: Repository, commits: list[str], *folders: str
) -> dict[Version, list[str]]:
    """Like `thread_files`, with each thread's fragments."""
    under = (*(folders or visible_folders(repository)), fragments.FOLDER)
    held = _files_under(repository, commits, under)
    waiting: dict[tuple[str, str | None], list[File]] = {}
    for file, inside in held.items():
        if fragments.is_fragment_path(file[0]):
            key = fragments.key_in(file[0])
            for commit in inside:
                waiting.setdefault((commit, key), []).append(file)
    holders: dict[Version, list[str]] = {}
    for file, inside in held.items():
        if paths.is_thread_path(file[0]) and not file[0].startswith(f"{fragments.FOLDER}/"):
            key = fragments.key_of(file[0])
            for commit in inside:
                version = (file, *sorted(waiting.get((commit, key), ())))
                holders.setdefault(version, []).append(commit)
    return holders


def _files_under(
    repository: Repository, commits: Iterable[str], folders: Iterable[str]
) -> dict[File, list[str]]:
    trees = folder_trees(repository, commits, *folders)
    files = tree_files(repository, (tree for each in trees.values() for tree in each.values()))
    holders: dict[File, list[str]] = {}
    for folder, by_commit in trees.items():
        inside: dict[File, list[str]] = {}
        for commit, tree in by_commit.items():
            for file in files.get(tree, {}).items():
                inside.setdefault(file, []).append(commit)
        holders |= {(f"{folder}/{name}", blob): found for (name, blob), found in inside.items()}
    return holders


def read_versions(
    repository: Repository, versions: Collection[Version]
) -> dict[Version, Document | FileError]:
    blobs = read_objects(repository, (blob for version in versions for _, blob in version))
    return {
        one: try_parse(one[0][0], blobs.get(one[0][1]), files_among(dict(one[1:]), blobs))
        for one in versions
    }


def read_threads(repository: Repository, files: Iterable[File]) -> dict[File, Document | FileError]:
    """Each file parsed, or why it cannot be."""
    wanted = list(files)
    blobs = read_objects(repository, (blob for _, blob in wanted))
    return {(path, blob): try_parse(path, blobs.get(blob)) for path, blob in wanted}


def readable_threads(repository: Repository, files: Iterable[File]) -> list[Document]:
    read = read_threads(repository, files).values()
    return [document for document in read if isinstance(document, Document)]


def parse_committed(path: str, data: bytes | None, waiting: Files | None = None) -> Document:
    """`data` is None for a blob that this clone lacks."""
    if data is None:
        raise missing_blob(path)
    if len(data) > limits.THREAD_BYTES:
        raise too_large(path, limits.THREAD_BYTES)
    return parse_file(path, data, waiting)


def try_parse(path: str, data: bytes | None, waiting: Files | None = None) -> Document | FileError:
    try:
        return parse_committed(path, data, waiting)
    except FileError as error:
        return error
