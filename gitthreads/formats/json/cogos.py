"""The CogOS registry: `{"version": 1, "threads": [a wait's declared fields, ...]}`."""

import json

from gitthreads.errors import FileError
from gitthreads.formats.encoding import decode
from gitthreads.formats.fields import read_wait
from gitthreads.formats.json.splice import Container
from gitthreads.formats.json.text import load_json
from gitthreads.model import CLOSING_FIELDS, WAIT_FIELDS, Wait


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
