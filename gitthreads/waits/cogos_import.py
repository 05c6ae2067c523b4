"""Importing the waits of a CogOS registry."""

import json
import os
from dataclasses import dataclass, field, replace

from gitthreads import times
from gitthreads.config import environment
from gitthreads.errors import FileError, ThreadError, UsageError
from gitthreads.formats import limits
from gitthreads.formats.document import Draft
from gitthreads.formats.edit import Edit
from gitthreads.formats.encoding import decode
from gitthreads.formats.fields import read_wait
from gitthreads.formats.json.splice import Container
from gitthreads.formats.json.text import load_json
from gitthreads.model import CLOSING_FIELDS, WAIT_FIELDS, Entry, Status, Thread, Wait, short_hash
from gitthreads.store import paths
from gitthreads.store.reading import load
from gitthreads.system.files import read_file
from gitthreads.threads.names import new_id
from gitthreads.threads.write.validation import clean_text
from gitthreads.threads.write.writer import Writer

REGISTRY = "~/.cog/status/threads.json"


@dataclass(frozen=True)
class Imported:
    """The ids that were written, and those that were here already."""

    imported: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def import_registry(writer: Writer, file: str | os.PathLike[str] | None) -> Imported:
    location = os.path.expanduser(file or environment.COGOS_REGISTRY.read() or REGISTRY)
    data = read_file(location, limits.THREAD_BYTES)
    if data is None:
        raise FileError("no such file", path=location, hint="name the registry to import")
    records = read_registry(data, location)
    for wait, extra_text in records:
        for text in (*vars(wait).values(), extra_text):
            clean_text(text or "", f"text in {location}", required=False)
    result, written = Imported(), []
    for wait, extra_text in records:
        thread, is_new = _find_or_create(writer, wait, extra_text)
        # Close what CogOS closed since the last import, unless it was reopened here.
        closes = wait.closed_at and all(entry.type != "resolution" for entry in thread.entries)
        if closes and thread.active:
            thread, is_new = _close(writer, thread, wait), True
        (result.imported if is_new else result.skipped).append(thread.id)
        written += [thread] if is_new else []
    writer.finish("import", written)
    return result


def _find_or_create(writer: Writer, wait: Wait, extra_text: str) -> tuple[Thread, bool]:
    title = (wait.what or "").strip() or (wait.id or "").strip()
    try:
        name = new_id.checked_id(wait.id or "", kt=False)
    except UsageError:
        name = new_id.slug_of(wait.id or title)
    # Another thread may have the name; the suffix is the same on every import.
    suffix = short_hash(f"{wait.id} {wait.what} {wait.opened_at}")
    for thread_id in (name, f"{name}-{suffix}"):
        document = load(writer.repository, paths.path_of(thread_id, kt=False))
        existing = document.thread.wait if document else None
        if document and existing and _identity(existing) == _identity(wait):
            return document.thread, False
        if document is None:
            try:
                draft = _draft(writer, wait, title, extra_text)
                return writer.create(draft, kt=False, thread_id=thread_id), True
            except ThreadError:
                continue
    raise ThreadError(f"the id {name} is taken", hint="rename that thread, and import again")


def _identity(wait: Wait) -> tuple[str | None, ...]:
    return (wait.id or wait.what, wait.opened_at or None)


def _draft(writer: Writer, wait: Wait, title: str, extra_text: str) -> Draft:
    deadline = wait.deadline
    return Draft(
        title,
        timestamp=_timestamp(wait.opened_at),
        author=writer.author,
        context=clean_text(f"{wait.why or ''}\n\n{extra_text}", "the reason", required=False),
        wait=replace(
            wait,
            expected_by=times.format_timestamp(deadline) if deadline else wait.expected_by,
            closed_at=None,
            closed_reason=None,
        ),
    )


def _close(writer: Writer, thread: Thread, wait: Wait) -> Thread:
    reason = clean_text(wait.closed_reason or "", "the reason", required=False)
    entry = Entry(
        timestamp=_timestamp(wait.closed_at),
        author=(wait.owner or "").strip() or writer.author,
        type="resolution",
        content=reason or "Closed in CogOS",
    )
    fields = {"closed_at": wait.closed_at, "closed_reason": wait.closed_reason}
    edit = Edit(entry, status=Status.RESOLVED, fields=fields)
    return writer.change([thread.path], lambda _: edit)[0]


def _timestamp(written: str | None) -> str:
    return times.format_timestamp(times.parse_timestamp(written or "") or times.now())


def read_registry(data: bytes, path: str) -> list[tuple[Wait, str]]:
    """Each wait, with its other keys as lines of text so that nothing is dropped."""
    text = decode(data, path).text
    registry = load_json(text, path)
    if not isinstance(registry, dict) or not isinstance(registry.get("threads"), list):
        raise _wrong('it has no "threads" list', path, 1)
    if registry.get("version", 1) != 1:
        raise _wrong(f"version {registry['version']} is not known, only 1", path, 1)
    records = []
    for index, record in enumerate(registry["threads"]):
        wait = read_wait({"predicate": None, **record}) if isinstance(record, dict) else None
        if wait is None or wait.problem or not (wait.id or wait.what or "").strip():
            listed = Container(text).child("threads")
            line = text.count("\n", 0, listed.items[index].start if listed else 0) + 1
            cause = (wait and wait.problem) or 'it needs an "id" or a "what"'
            raise _wrong(f"thread {index + 1}: {cause}", path, line)
        others = (key for key in record if key not in (*WAIT_FIELDS, *CLOSING_FIELDS))
        lines = (f"{key}: {json.dumps(record[key], ensure_ascii=False)}" for key in others)
        records.append((wait, "\n".join(lines)))
    return records


def _wrong(cause: str, path: str, line: int) -> FileError:
    hint = "fix it and import again; nothing was imported"
    return FileError(f"not a CogOS registry: {cause}", path=path, line=line, hint=hint)
