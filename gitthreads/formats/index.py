"""index.json: derived, for other tools and for people, and never read back."""

from __future__ import annotations

import json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from gitthreads.model import Thread

_encode = json.JSONEncoder(ensure_ascii=False).encode


def index_row(thread: Thread) -> str:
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


def render_row(fields: dict[str, object]) -> str:
    members = ",\n".join(f'      "{key}": {_encode(value)}' for key, value in fields.items())
    return f"    {{\n{members}\n    }}"


def render_index(rows: Sequence[str]) -> bytes:
    threads = "[\n" + ",\n".join(rows) + "\n  ]" if rows else "[]"
    text = f'{{\n  "version": 1,\n  "threads": {threads}\n}}\n'
    return text.encode("utf-8", "backslashreplace")  # which is JSON's own escape
