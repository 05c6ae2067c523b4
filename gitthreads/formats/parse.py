"""Choosing the format of a thread file."""

from gitthreads.formats.document import Document, Draft
from gitthreads.formats.json.kt import KtDocument, new_kt
from gitthreads.formats.markdown.document import MarkdownDocument
from gitthreads.formats.markdown.editor import new_markdown
from gitthreads.formats.markdown.front_matter import YamlReader


def parse(data: bytes, path: str, thread_id: str, read_yaml: YamlReader | None = None) -> Document:
    """Read a thread file, or raise FileError with the line that is wrong."""
    if path.lower().endswith(".json"):
        return KtDocument(data, path, thread_id)
    return MarkdownDocument(data, path, thread_id, read_yaml)


def render_new(draft: Draft, path: str, thread_id: str) -> bytes:
    if path.endswith(".json"):
        return new_kt(draft, thread_id)
    return new_markdown(draft, thread_id)
