"""Merging three versions of one file. Each result is parsed again and checked."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import NamedTuple

from gitthreads.branches.identity import have_different_uids, identity, is_retitled
from gitthreads.branches.merge.markdown import namesakes
from gitthreads.branches.merge.merged_state import MergedState
from gitthreads.branches.merge.three_way import Chooser, changed, disagree
from gitthreads.branches.merge.titles import with_latest_title
from gitthreads.errors import FileError, GitError, GitthreadsError
from gitthreads.formats import limits
from gitthreads.formats.document import Document
from gitthreads.formats.encoding import Source, decode
from gitthreads.formats.json.kt import KtDocument
from gitthreads.formats.markdown.document import MarkdownDocument
from gitthreads.git.merge_file import merge_file
from gitthreads.model import Thread
from gitthreads.store import paths
from gitthreads.store.write import learnings

TWO_THREADS = "two different threads have this id"
_LEDGER_MARK = "<!-- adb:hits:begin -->"

Parse = Callable[[bytes], Document]


class Merged(NamedTuple):
    """`conflict` says why `data` holds conflict markers, and is None for a clean merge.

    `remarks` are what the merge did that nobody would expect.
    """

    data: bytes
    conflict: str | None = None
    remarks: tuple[str, ...] = ()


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
    files = Files(base, ours, theirs, marker_size)
    if not disagree(base, ours, theirs):
        return Merged(changed(base, ours, theirs))
    parse = parse or (lambda data: _parse(data, path))
    try:
        if os.path.basename(path) == paths.INDEX_NAME:
            from gitthreads.branches.merge.index import merge_index

            return Merged(merge_index(base, ours, theirs, path))
        if path in learnings.PATHS:
            from gitthreads.branches.merge.learnings import merge_learnings

            return files.merge_with(lambda chooser: merge_learnings(base, ours, theirs, chooser))
        if not paths.is_thread_path(path) and _LEDGER_MARK in decode(ours, path).text:
            from gitthreads.branches.merge.ledger import merge_ledger

            return files.merge_with(lambda chooser: merge_ledger(base, ours, theirs, path, chooser))
        if not _could_be_thread(path):
            return files.as_text()
        before = _parse_version(parse, base, "the common ancestor") if base else None
        left, right = _parse_version(parse, ours, "ours"), _parse_version(parse, theirs, "theirs")
        origin = (before or left).thread
        for side in (left.thread, right.thread):
            if before and have_different_uids(origin, side):  # git may have guessed a rename
                return files.side_by_side(TWO_THREADS)
            alike = identity(side) == identity(origin) or is_retitled(origin, side)
            if not alike and not (before and is_edit(origin, side)):
                return files.side_by_side(TWO_THREADS)
        return merge_threads(before, left, right, parse, files)
    except GitthreadsError as error:
        return files.conflict(error.message)


def merge_threads(
    base: Document | None, ours: Document, theirs: Document, parse: Parse, files: Files
) -> Merged:
    """Merge versions that are known to be of one thread, or of namesakes that become one."""
    origin, left, right = base.thread if base else None, ours.thread, theirs.thread
    remarks = [namesakes.UNITED] if namesakes.were_opened_apart(origin, left, right) else []
    if namesakes.hides_open_work(origin, left, right):
        ours, remarks = parse(namesakes.reopened(ours)), [*remarks, namesakes.KEPT_OPEN]
    elif namesakes.hides_open_work(origin, right, left):
        theirs, remarks = parse(namesakes.reopened(theirs)), [*remarks, namesakes.KEPT_OPEN]
    return _merge_versions(base, ours, theirs, parse, files)._replace(remarks=tuple(remarks))


def _merge_versions(
    base: Document | None, ours: Document, theirs: Document, parse: Parse, files: Files
) -> Merged:
    ours, theirs = with_latest_title(base, ours, theirs, parse)
    state = MergedState(base.thread if base else None, ours.thread, theirs.thread)
    if entry := state.edited_on_both_sides():
        return files.conflict(f"both sides changed entry {entry.number}")
    sources = (ours.source, theirs.source)
    if len({source.encoding for source in sources if not source.is_unicode}) > 1:
        return files.conflict("the two sides seem to have different encodings")

    def attempt(chooser: Chooser) -> bytes:
        if isinstance(ours, KtDocument) and isinstance(theirs, KtDocument):
            from gitthreads.branches.merge.kt import merge_kt

            assert base is None or isinstance(base, KtDocument)
            return merge_kt(base, ours, theirs, state, chooser)
        from gitthreads.branches.merge.markdown.sections import merge_markdown

        assert isinstance(ours, MarkdownDocument) and isinstance(theirs, MarkdownDocument)
        assert base is None or isinstance(base, MarkdownDocument)
        return merge_markdown(base, ours, theirs, state, chooser)

    def is_correct(result: Merged) -> bool:
        if result.conflict or len(result.data) > limits.THREAD_BYTES:
            return False
        try:
            return state.matches(parse(result.data).thread)
        except FileError:
            return False

    merged = files.merge_with(attempt)
    if is_correct(merged):
        return merged
    # Lines can merge where sections cannot, as when one side renames a section.
    if base and is_correct(by_lines := files.as_text()):
        return by_lines
    if merged.conflict:
        return merged
    too_large = len(merged.data) > limits.THREAD_BYTES
    cause = "be over the limit of 8 MiB" if too_large else "not read back as it should"
    return files.conflict(f"the merged thread would {cause}")


class Files:
    """Three versions as text, for merging by lines and for marking conflicts."""

    def __init__(self, base: bytes, ours: bytes, theirs: bytes, marker_size: int = 7) -> None:
        self._versions = (base, ours, theirs)
        self._marker_size = marker_size

    def merge_with(self, attempt: Callable[[Chooser], bytes]) -> Merged:
        """Run the merge. If it conflicts, run it for each side and mark the differences."""
        for_us = attempt(chooser := Chooser("ours"))
        if not chooser.conflicts or (for_them := attempt(Chooser("theirs"))) == for_us:
            return Merged(for_us)
        cause = f"both sides changed {', '.join(dict.fromkeys(chooser.conflicts))}"
        return Files(b"", for_us, for_them, self._marker_size).conflict(cause)

    def as_text(self) -> Merged:
        """git's line-based merge."""
        source, texts = self._as_utf_8()
        try:
            data, clean = merge_file(texts, f"--marker-size={self._marker_size}")
        except GitError as error:
            return self.side_by_side(error.message)
        data = source.encode(data.decode()) if source else data
        return Merged(data, None if clean else "both sides changed the same lines")

    def conflict(self, cause: str) -> Merged:
        """Markers where the sides differ, even if git would merge their lines."""
        _, ours, theirs = self._versions
        for files in (self, Files(b"", ours, theirs, self._marker_size)):
            if (merged := files.as_text()).conflict:
                return Merged(merged.data, cause)
        return self.side_by_side(cause)

    def side_by_side(self, cause: str) -> Merged:
        """One conflict that holds both files whole."""
        source, (_, ours, theirs) = self._as_utf_8()
        newline = b"\r\n" if b"\r\n" in ours else b"\n"
        opening, middle, closing = (mark * self._marker_size for mark in (b"<", b"=", b">"))
        parts = (opening + b" ours", ours, middle, theirs, closing + b" theirs")
        data = b"".join(part if part.endswith(b"\n") else part + newline for part in parts)
        return Merged(source.encode(data.decode()) if source else data, cause)

    def _as_utf_8(self) -> tuple[Source | None, list[bytes]]:
        """How to encode the result, and the versions in UTF-8: git treats UTF-16 as binary."""
        try:
            sources = [decode(data, "") for data in self._versions]
        except FileError:
            return None, list(self._versions)
        if not all(source.is_unicode for source in sources):  # never re-encode on a guess
            return None, list(self._versions)
        return sources[1], [source.text.encode() for source in sources]


def _could_be_thread(path: str) -> bool:
    if path.startswith(tuple(f"{folder}/" for folder in paths.FOLDERS)):
        return paths.is_thread_path(path)
    return paths.is_thread_name(os.path.basename(path), kt=path.lower().endswith(".json"))


def _parse(data: bytes, path: str) -> Document:
    from gitthreads.formats.parse import parse

    return parse(data, path, os.path.splitext(os.path.basename(path))[0])


def _parse_version(parse: Parse, data: bytes, which: str) -> Document:
    try:
        if len(data) > limits.THREAD_BYTES:
            raise FileError("it is over the limit of 8 MiB")
        return parse(data)
    except FileError as error:
        line = f" at line {error.line}" if error.line else ""
        raise FileError(f"{which} does not parse{line}: {error.message}") from error
