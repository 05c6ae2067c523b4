"""Merging versions of one thread. The result is parsed again and checked."""

from collections.abc import Callable

from gitthreads import times
from gitthreads.branches.identity import titles
from gitthreads.branches.merge import same_title
from gitthreads.branches.merge.kt import merge_kt
from gitthreads.branches.merge.markdown.sections import merge_markdown
from gitthreads.branches.merge.merged_state import MergedState
from gitthreads.branches.merge.text import Merged, TextMerge
from gitthreads.branches.merge.three_way import Chooser
from gitthreads.errors import FileError
from gitthreads.formats import limits
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Edit
from gitthreads.formats.json.kt import KtDocument
from gitthreads.formats.markdown.document import MarkdownDocument
from gitthreads.model import FORMER_TITLE, short_hash

Parse = Callable[[bytes], Document]


def merge_threads(
    base: Document | None, ours: Document, theirs: Document, parse: Parse, text: TextMerge
) -> Merged:
    """Merge versions of one thread, or two threads with the same title that become one."""
    origin, left, right = base.thread if base else None, ours.thread, theirs.thread
    remarks = [same_title.UNITED] if same_title.were_opened_apart(origin, left, right) else []
    if same_title.hides_open_work(origin, left, right):
        ours, remarks = parse(same_title.reopened(ours)), [*remarks, same_title.KEPT_OPEN]
    elif same_title.hides_open_work(origin, right, left):
        theirs, remarks = parse(same_title.reopened(theirs)), [*remarks, same_title.KEPT_OPEN]
    return _merge_versions(base, ours, theirs, parse, text)._replace(remarks=tuple(remarks))


def _merge_versions(
    base: Document | None, ours: Document, theirs: Document, parse: Parse, text: TextMerge
) -> Merged:
    ours, theirs = with_latest_title(base, ours, theirs, parse)
    state = MergedState(base.thread if base else None, ours.thread, theirs.thread)
    if entry := state.edited_on_both_sides():
        return text.conflict(f"both sides changed entry {entry.number}")
    sources = (ours.source, theirs.source)
    if len({source.encoding for source in sources if source.is_guess}) > 1:
        return text.conflict("the two sides seem to have different encodings")

    def attempt(chooser: Chooser) -> bytes:
        if isinstance(ours, KtDocument) and isinstance(theirs, KtDocument):
            assert base is None or isinstance(base, KtDocument)
            return merge_kt(base, ours, theirs, state, chooser)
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

    merged = text.merge_with(attempt)
    if is_correct(merged):
        return merged
    # Lines can merge where sections cannot, as when one side renames a section.
    if base and is_correct(by_lines := text.by_lines()):
        return by_lines
    if merged.conflict:
        return merged
    too_large = len(merged.data) > limits.THREAD_BYTES
    cause = "be over the limit of 8 MiB" if too_large else "not read back as it should"
    return text.conflict(f"the merged thread would {cause}")


def with_latest_title(
    base: Document | None, ours: Document, theirs: Document, parse: Parse
) -> tuple[Document, Document]:
    """The sides with one title, unless one was typed by hand: that stays a conflict."""
    title, other_title = ours.thread.title, theirs.thread.title
    if title == other_title or (base and base.thread.title in (title, other_title)):
        return ours, theirs
    known = set(base.entries if base else ())

    def last_edit(side: Document, other: Document) -> tuple[float, str] | None:
        own = set(side.entries) - known - set(other.entries)
        moments = [times.instant(one.timestamp) for one in own if FORMER_TITLE in one.attributes]
        # The title breaks a tie, so that every clone chooses alike.
        return (max(moments), side.thread.title) if moments else None

    def gives_way(side: Document, other: Document) -> bool:
        mine, others = last_edit(side, other), last_edit(other, side)
        if mine and others:
            return mine < others
        return bool(others) and short_hash(side.thread.title) in titles(other.thread)

    if gives_way(ours, theirs):
        return parse(ours.apply(Edit(None, title=other_title))), theirs
    if gives_way(theirs, ours):
        return ours, parse(theirs.apply(Edit(None, title=title)))
    return ours, theirs
