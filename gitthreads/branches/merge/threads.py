"""Merging versions of one thread. The result is parsed again and checked."""

from collections.abc import Callable

from gitthreads.branches.merge.kt import merge_kt
from gitthreads.branches.merge.markdown import namesakes
from gitthreads.branches.merge.markdown.sections import merge_markdown
from gitthreads.branches.merge.merged_state import MergedState
from gitthreads.branches.merge.text import Merged, TextMerge
from gitthreads.branches.merge.three_way import Chooser
from gitthreads.branches.merge.titles import with_latest_title
from gitthreads.errors import FileError
from gitthreads.formats import limits
from gitthreads.formats.document import Document
from gitthreads.formats.json.kt import KtDocument
from gitthreads.formats.markdown.document import MarkdownDocument

Parse = Callable[[bytes], Document]


def merge_threads(
    base: Document | None, ours: Document, theirs: Document, parse: Parse, text: TextMerge
) -> Merged:
    """Merge versions that are known to be of one thread, or of namesakes that become one."""
    origin, left, right = base.thread if base else None, ours.thread, theirs.thread
    remarks = [namesakes.UNITED] if namesakes.were_opened_apart(origin, left, right) else []
    if namesakes.hides_open_work(origin, left, right):
        ours, remarks = parse(namesakes.reopened(ours)), [*remarks, namesakes.KEPT_OPEN]
    elif namesakes.hides_open_work(origin, right, left):
        theirs, remarks = parse(namesakes.reopened(theirs)), [*remarks, namesakes.KEPT_OPEN]
    return _merge_versions(base, ours, theirs, parse, text)._replace(remarks=tuple(remarks))


def _merge_versions(
    base: Document | None, ours: Document, theirs: Document, parse: Parse, text: TextMerge
) -> Merged:
    ours, theirs = with_latest_title(base, ours, theirs, parse)
    state = MergedState(base.thread if base else None, ours.thread, theirs.thread)
    if entry := state.edited_on_both_sides():
        return text.conflict(f"both sides changed entry {entry.number}")
    sources = (ours.source, theirs.source)
    if len({source.encoding for source in sources if not source.is_unicode}) > 1:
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
