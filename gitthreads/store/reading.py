"""Reading and parsing a thread's file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from zlib import crc32

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.formats import limits
from gitthreads.formats.document import Document
from gitthreads.formats.links import look_back
from gitthreads.formats.parse import parse
from gitthreads.formats.yaml_block import Block, read_yaml
from gitthreads.git.changes import commits_touching
from gitthreads.git.objects import read_objects
from gitthreads.git.repository import Repository, confined
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.model import Entry, Thread
from gitthreads.store import paths
from gitthreads.store.fragments.applying import with_fragments
from gitthreads.store.fragments.folder import fragment_paths, read_files
from gitthreads.store.fragments.storage import Files
from gitthreads.system.files import read_file

_YAML_SLOTS = 2048
_VERSIONS = 50


def load(repository: Repository, path: str) -> Document | None:
    """The parsed file with its fragments applied, or None if it is not there."""
    fragments = read_files(repository, fragment_paths(repository, path))
    data = read_thread_file(repository, path)
    if data is None:
        return None
    document = parse_thread(repository, path, data, fragments)
    look_back(document.entries, partial(_earlier_entries, repository, path))
    return document


def location_of(repository: Repository, path: str) -> str:
    """Only a private or personal thread has an absolute path, and no pull puts a link there."""
    return os.path.realpath(path) if os.path.isabs(path) else confined(repository, path)


def read_thread_file(repository: Repository, path: str) -> bytes | None:
    data = read_file(location_of(repository, path), limits.THREAD_BYTES, path)
    if data is None and os.path.islink(repository.path(path)):
        raise FileError("a symbolic link to nothing", path=path, hint="remove the link")
    return data


def load_threads(repository: Repository, thread_paths: Iterable[str]) -> Iterator[Thread]:
    """Those that can be read. Every listing names the others."""
    for path in thread_paths:
        try:
            if document := load(repository, path):
                yield document.thread
        except FileError:
            continue


def parse_thread(
    repository: Repository, path: str, data: bytes, fragments: Files | None = None
) -> Document:
    """For one thread at a time. To parse many versions, call `formats.parse`."""
    document = parse(data, path, paths.id_of(path), partial(_remembered_yaml, repository))
    if not fragments:
        return document
    return with_fragments(document, fragments, partial(parse_thread, repository, path))


def _remembered_yaml(repository: Repository, text: str) -> Block | None:
    """Importing the YAML parser adds a quarter to a command's time, so its results are kept."""
    name = f"text:yaml {crc32(text.encode()) % _YAML_SLOTS}"
    if (saved := read_memo(repository, name, text)) is None:
        write_memo(repository, name, text, saved := [read_yaml(text)])
    block: Block | None = saved[0]
    return block


def _earlier_entries(repository: Repository, path: str) -> list[tuple[Entry, ...]]:
    """Its entries in the last commits that changed it, newest first. Empty if git cannot say."""
    try:
        commits = commits_touching(repository, path, f"--max-count={_VERSIONS}", "HEAD")
        blobs = read_objects(repository, [f"{commit}:{path}" for commit in commits])
    except GitthreadsError:
        return []
    versions = []
    for data in blobs.values():
        with suppress(GitthreadsError):
            versions.append(parse(data, path, paths.id_of(path)).entries)
    return versions
