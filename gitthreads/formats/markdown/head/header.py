"""The labelled values above a thread's first section, even if a formatter has rewrapped them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from gitthreads.formats.markdown.head.labels import LabelledValue, joined_values, labelled_values
from gitthreads.formats.markdown.outline import Outline

CREATED = ("created", "opened", "started", "date", "created at", "opened at")
UPDATED = ("last updated", "updated", "updated at", "last update", "last modified")
_READ_LABELS = {"status", "tags", *CREATED, *UPDATED}


def read_header(
    outline: Outline, rows: Iterable[int]
) -> tuple[dict[str, LabelledValue], list[int]]:
    """The values on these rows by their labels, and the rows that hold anything else."""
    lines = outline.lines
    labels: dict[str, LabelledValue] = {}
    joined: dict[str, LabelledValue] = {}
    others = []
    in_header = False  # whether this paragraph began as a header does
    waiting = ""  # a label that ended the last line
    last: LabelledValue | None = None
    for at in rows:
        line = lines[at]
        is_code = at in outline.fenced or line.startswith(("    ", "\t"))
        values = labelled_values(at, line) if line and not is_code else []
        if values:
            in_header |= values[0][0] in _READ_LABELS or line.startswith(("**", "__"))
        in_header &= bool(line.strip())
        more = []
        if in_header and len(values) < 2 and (not is_code or "-->" in line):
            more = joined_values(at, line, values[0][1].start if values else 0)
        if not in_header or values:
            last = None
        elif last:
            last.wrapped += " " + line[: more[0][1].label_start if more else None].strip()
        is_read = bool(values)
        if in_header and not values:
            rest = line[: more[0][1].label_start if more else None]
            if waiting and (rest[:1].isdigit() or (waiting == "status" and rest[:1].isalpha())):
                (labels if waiting in labels else joined)[waiting] = LabelledValue(
                    at, line, 0, len(rest)
                )
                rest = ""
            is_read = not re.sub(
                r"(<!--)?( ?(uid|thread|\b[0-9a-f]{7,}\b))*( ?-->)?|Last", "", rest
            ).strip()
        elif more:
            first, value = values[0]
            values = [(first, LabelledValue(at, line, value.start, more[0][1].label_start))]
        waiting = ""
        for found, pairs in ((labels, values), (joined, more)):
            for label, value in pairs:
                is_new = label not in labels and label not in found
                waiting = label if is_new and not value.value else ""
                found.setdefault(label, last := value)
                is_read &= label in _READ_LABELS
        if not is_read:
            others.append(at)
    return joined | labels, others
