"""Choosing the format of a thread file."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.formats.document import Document, Draft
    from gitthreads.formats.markdown.head.front_matter import YamlReader


def parse(data: bytes, path: str, thread_id: str, read_yaml: YamlReader | None = None) -> Document:
    """Read a thread file, or raise FileError with the line that is wrong."""
    if path.lower().endswith(".json"):
        from gitthreads.formats.json.kt import KtDocument

        return KtDocument(data, path, thread_id)
    from gitthreads.formats.markdown.document import MarkdownDocument

    return MarkdownDocument(data, path, thread_id, read_yaml)


def render_new(draft: Draft, path: str, thread_id: str) -> bytes:
    if path.endswith(".json"):
        from gitthreads.formats.json.kt import new_kt

        return new_kt(draft, thread_id)
    from gitthreads.formats.markdown.edits.editor import new_markdown

    return new_markdown(draft, thread_id)
