"""Finding the threads in the work tree that a merge has renamed, and what still names them."""

import re
from collections.abc import Collection, Iterable

from gitthreads.branches.identity import RENAMED_FROM, former_names
from gitthreads.errors import FileError
from gitthreads.formats import limits
from gitthreads.formats.document import Document
from gitthreads.formats.encoding import decode
from gitthreads.git.repository import Repository, confined
from gitthreads.index.index import Index
from gitthreads.sources import threads
from gitthreads.store import paths
from gitthreads.store.scan import thread_paths
from gitthreads.system.files import read_file
from gitthreads.threads.elsewhere.committed import try_parse


def renamed_threads(
    repository: Repository,
    folders: Iterable[str] = (),
    skipped: Collection[str] = (),
    others: Iterable[Document] = (),
) -> list[Document]:
    """Threads that were renamed, and threads whose id one of those, or of `others`, once had."""

    def read(path: str) -> bytes:
        try:
            return read_file(confined(repository, path), limits.THREAD_BYTES) or b""
        except FileError:
            return b""  # listings report unreadable files

    def was_renamed(path: str) -> bool:
        try:
            return RENAMED_FROM in decode(read(path), path).text
        except FileError:
            return False

    def parsed(wanted: Iterable[str]) -> list[Document]:
        found = (try_parse(path, read(path)) for path in sorted(wanted))
        return [document for document in found if isinstance(document, Document)]

    files = {path for path in thread_paths(repository, *folders) if path not in skipped}
    marked = set(filter(was_renamed, files))
    renamed = parsed(marked)
    ids = {name for document in (*renamed, *others) for name in former_names(document.thread)}
    return renamed + parsed(path for path in files - marked if paths.id_of(path) in ids)


def waits_that_name(repository: Repository, thread_id: str) -> list[str]:
    """The active waits whose predicate has this id as a word."""
    word = re.compile(rf"(?<![\w-]){re.escape(thread_id)}(?![\w-])")
    waits = sorted(Index(repository, threads).facts("waits").items())
    return [paths.id_of(path) for path, (_, wait) in waits if word.search(wait["predicate"] or "")]
