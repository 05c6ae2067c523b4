"""Reading one of GSD's files as a thread."""

import os
from dataclasses import replace

from gitthreads.formats.document import Document
from gitthreads.formats.encoding import decode
from gitthreads.formats.json.gsd_handoff import as_markdown
from gitthreads.formats.parse import parse
from gitthreads.git.repository import Repository
from gitthreads.index.source import Record
from gitthreads.model import Thread
from gitthreads.sources.thread_record import record_of, statements_in

_FINISHED = ("fixed", "verified", "archived", "abandoned", "wontfix", "resumed", "consumed")


def paused_record(repository: Repository, path: str, data: bytes, source: str) -> Record | None:
    if not (found := parse_paused(path, data)):
        return None
    thread, document = found
    return record_of(thread, statements_in(repository, thread, source), thread.title, document)


def parse_paused(path: str, data: bytes) -> tuple[Thread, Document] | None:
    """None when the file is empty, or its work is finished. The thread's id is its path."""
    if path.endswith(".json"):
        data = as_markdown(decode(data, path).text, path).encode("utf-8", "replace")
    if not data.strip():
        return None
    folder, name = os.path.split(path)
    name = "Paused work" if name.startswith(".") else name.rpartition(".")[0]
    document = parse(data, path.removesuffix(".json"), name)
    thread = document.thread
    if not thread.active or (thread.status_as_written or "").lower().startswith(_FINISHED):
        return None
    title = thread.title
    if title == "Paused work" and os.path.basename(folder) not in ("", ".planning"):
        title = f"Paused in {os.path.basename(folder)}"
    label = "debugging" if "/debug/" in path else "paused"
    return replace(thread, id=path, path=path, title=title, format="gsd", label=label), document
