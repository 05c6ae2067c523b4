"""Merging three versions of one file, by the kind of file that it is."""

import os
from collections.abc import Callable

from gitthreads.branches.identity import have_different_uids, identity, is_retitled
from gitthreads.branches.merge.index_json import merge_index
from gitthreads.branches.merge.learnings import merge_learnings
from gitthreads.branches.merge.pattern_ledger import merge_ledger
from gitthreads.branches.merge.text import Merged, TextMerge
from gitthreads.branches.merge.threads import Parse, merge_threads
from gitthreads.branches.merge.three_way import changed, disagree
from gitthreads.errors import FileError, GitthreadsError
from gitthreads.formats import limits
from gitthreads.formats.document import Document
from gitthreads.formats.encoding import decode
from gitthreads.formats.parse import parse as parse_file
from gitthreads.ledger.file.markers import HITS_BEGIN
from gitthreads.model import Thread
from gitthreads.store import paths
from gitthreads.threads.write import learnings

TWO_THREADS = "two different threads have this id"


def merge(
    base: bytes,
    ours: bytes,
    theirs: bytes,
    path: str,
    *,
    marker_size: int = 7,
    is_edit: Callable[[Thread, Thread], bool] = lambda before, after: False,
    parse: Parse | None = None,
) -> Merged:
    """Merge a thread, an index, a ledger or learnings. `base` is empty if both sides added it.

    `is_edit` says whether a thread whose identity changed is still the one in `base`.
    """
    text = TextMerge((base, ours, theirs), marker_size)
    if not disagree(base, ours, theirs):
        return Merged(changed(base, ours, theirs))
    parse = parse or (lambda data: _parse(data, path))
    try:
        if os.path.basename(path) == paths.INDEX_NAME:
            return Merged(merge_index(base, ours, theirs, path))
        if path in learnings.PATHS:
            return text.merge_with(lambda chooser: merge_learnings(base, ours, theirs, chooser))
        if not paths.is_thread_path(path) and HITS_BEGIN in decode(ours, path).text:
            return text.merge_with(lambda chooser: merge_ledger(base, ours, theirs, path, chooser))
        if not _could_be_thread(path):
            return text.by_lines()
        before = _parse_version(parse, base, "the common ancestor") if base else None
        left, right = _parse_version(parse, ours, "ours"), _parse_version(parse, theirs, "theirs")
        origin = (before or left).thread
        for side in (left.thread, right.thread):
            if before and have_different_uids(origin, side):  # git may have guessed a rename
                return text.side_by_side(TWO_THREADS)
            alike = identity(side) == identity(origin) or is_retitled(origin, side)
            if not alike and not (before and is_edit(origin, side)):
                return text.side_by_side(TWO_THREADS)
        return merge_threads(before, left, right, parse, text)
    except GitthreadsError as error:
        return text.conflict(error.message)


def _could_be_thread(path: str) -> bool:
    if path.startswith(tuple(f"{folder}/" for folder in paths.FOLDERS)):
        return paths.is_thread_path(path)
    return paths.is_thread_name(os.path.basename(path), kt=path.lower().endswith(".json"))


def _parse(data: bytes, path: str) -> Document:
    return parse_file(data, path, os.path.splitext(os.path.basename(path))[0])


def _parse_version(parse: Parse, data: bytes, which: str) -> Document:
    try:
        if len(data) > limits.THREAD_BYTES:
            raise FileError("it is over the limit of 8 MiB")
        return parse(data)
    except FileError as error:
        line = f" at line {error.line}" if error.line else ""
        raise FileError(f"{which} does not parse{line}: {error.message}") from error
