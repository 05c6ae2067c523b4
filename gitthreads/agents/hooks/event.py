"""Reading the JSON object that an agent sends to a hook."""

import json
import os
import sys

_INPUT_BYTES = 64 << 20


def read_event() -> dict[str, object]:
    """Returns once a whole object has arrived, since an agent may leave the pipe open."""
    if sys.stdin is None or sys.stdin.isatty():
        return {}
    data = bytearray()
    while len(data) < _INPUT_BYTES and (chunk := os.read(sys.stdin.fileno(), 1 << 20)):
        data += chunk
        if chunk.rstrip(b" \t\r\n\0").endswith(b"}") and (event := _parse(data)) is not None:
            return event
    return _parse(data) or {}


def _parse(data: bytearray) -> dict[str, object] | None:
    try:
        event = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return event if isinstance(event, dict) else None
