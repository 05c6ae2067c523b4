"""index.json: derived, for other tools and for people, and never read back."""

import json
import re

from gitthreads.formats.limits import LINE_WIDTH
from gitthreads.model import Summary

BETWEEN_ROWS = b",\n"
_encode = json.JSONEncoder(ensure_ascii=False).encode
_KEYS = {
    *("version", "threads", "id", "title", "status", "tags"),
    *("last_activity", "entry_count", "resolution", "opened"),
}


def foreign_keys(data: bytes) -> dict[str, object]:
    """What another tool's index has and ours would not: its own keys, and those of each row."""
    ends = data[:16384] + data[-16384:]  # ours may be large, and is rewritten at every write
    if _KEYS.issuperset(key.decode() for key in re.findall(rb'"([\w-]+)" ?:', ends)):
        return {}
    try:
        index = json.loads(data)
        found = {key: value for key, value in index.items() if key not in _KEYS}
        rows = index.get("threads", [])
        found["threads"] = (
            [
                {key: value for key, value in row.items() if key == "id" or key not in _KEYS}
                for row in rows
            ]
            if isinstance(rows, list)
            else rows
        )
    except (ValueError, AttributeError, TypeError, RecursionError):  # damaged, as by a conflict
        return {}
    return found


def index_row(thread: Summary) -> bytes:
    closed = thread.format == "kt" and not thread.active
    # The first and last fields never change, so git merges edits to neighbouring rows.
    return render_row(
        {
            "id": thread.id,
            "title": thread.title,
            "status": "closed" if closed else thread.status.value,
            "tags": thread.tags,
            "last_activity": thread.last_activity,
            "entry_count": thread.entry_count,
            "resolution": thread.resolution,
            "opened": thread.opened,
        }
    )


def render_row(fields: dict[str, object]) -> bytes:
    members = ",\n".join([f'      "{key}": {_as_json(value)}' for key, value in fields.items()])
    return f"    {{\n{members}\n    }}".encode("utf-8", "backslashreplace")  # JSON's own escape


def _as_json(value: object) -> str:
    # Only text takes the encoder's fast path, and this runs eight times for every thread.
    if isinstance(value, tuple):
        line = f"[{', '.join(map(_encode, value))}]"
        if len(line) + len('      "tags": ,') <= LINE_WIDTH:
            return line
        return "[\n        " + ",\n        ".join(map(_encode, value)) + "\n      ]"
    return "null" if value is None else str(value) if type(value) is int else _encode(value)


def render_index(rows: bytes) -> bytes:
    """`rows` are joined by `BETWEEN_ROWS`."""
    threads = (b"[\n", rows, b"\n  ]") if rows else (b"[]",)
    return b"".join([b'{\n  "version": 1,\n  "threads": ', *threads, b"\n}\n"])
