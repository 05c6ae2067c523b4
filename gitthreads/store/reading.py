"""Reading and parsing a thread's file."""

from __future__ import annotations

import os
from functools import partial
from zlib import crc32

from gitthreads.errors import FileError
from gitthreads.formats import limits
from gitthreads.formats.parse import parse
from gitthreads.git.repository import Repository, confined
from gitthreads.store import paths
from gitthreads.store.fragments.folder import fragment_paths, read_files
from gitthreads.system.files import read_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from gitthreads.formats.document import Document
    from gitthreads.formats.yaml_block import Block
    from gitthreads.model import Entry, Thread
    from gitthreads.store.fragments.storage import Files

_YAML_SLOTS = 2048


def load(repository: Repository, path: str) -> Document | None:
    """The parsed file with its fragments applied, or None if it is not there."""
    fragments = read_files(repository, fragment_paths(repository, path))
    data = read_thread_file(repository, path)
    if data is None:
        return None
    from gitthreads.formats.links import look_back

    document = parse_thread(repository, path, data, fragments)
    look_back(document.entries, partial(_earlier_entries, repository, path))
    return document


def read_thread_file(repository: Repository, path: str) -> bytes | None:
    data = read_file(confined(repository, path), limits.THREAD_BYTES, path)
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


def _earlier_entries(repository: Repository, path: str) -> list[tuple[Entry, ...]]:
    from gitthreads.store.earlier_versions import earlier_entries

    return earlier_entries(repository, path)


def parse_thread(
    repository: Repository, path: str, data: bytes, fragments: Files | None = None
) -> Document:
    document = parse(
        data, path, paths.id_of(path), lambda text: _cached_yaml(repository.cache_dir, text)
    )
    if not fragments:
        return document
    from gitthreads.store.fragments.applying import with_fragments

    return with_fragments(document, fragments, partial(parse_thread, repository, path))


def _cached_yaml(cache_dir: str, text: str) -> Block | None:
    """Parse front matter through a cache: importing the YAML parser doubles a command's time.

    Each cache file holds the text with its result, so a hash collision is only a miss.
    """
    from gitthreads.formats.yaml_block import read_yaml
    from gitthreads.store.cache.sections import read_sections, write_sections

    slot = os.path.join(cache_dir, "yaml", str(crc32(text.encode()) % _YAML_SLOTS))
    cached = read_sections(slot, ("text", "block"))
    if cached is None or cached["text"] != text:
        cached = {"text": text, "block": read_yaml(text)}
        write_sections(slot, cached)
    block: Block | None = cached["block"]
    return block
