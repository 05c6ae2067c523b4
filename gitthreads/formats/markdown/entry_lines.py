"""An entry as markdown: `- **type** (timestamp, author, key value): content`."""

from __future__ import annotations

import re

from gitthreads.formats.links import take_anchors
from gitthreads.model import Entry

_HEAD = re.compile(
    r"[-*+] \*\*([A-Za-z_-]+)\*\* \(([0-9]{4}-[0-9]{2}-[0-9][^,()]*), ([^()]*)\):(?: |$)"
)


def starts_entry(line: str) -> bool:
    return _HEAD.match(line) is not None


def parse_entry(lines: list[str], number: int) -> Entry:
    """The entry on these lines, the first of which `starts_entry`."""
    head = _HEAD.match(lines[0])
    assert head is not None
    author, *pairs = head[3].split(", ")
    attributes: dict[str, object] = {}
    for pair in pairs:
        key, _, value = pair.partition(" ")
        attributes[_unescape(key)] = _unescape(value)
    anchors = take_anchors(attributes)
    content = lines[0][head.end() :]
    if len(lines) > 1:
        continuation = (line[1:] if line[:1] == "\t" else line[2:] for line in lines[1:])
        content = "\n".join([content, *continuation])
    return Entry(
        timestamp=head[2],
        author=_unescape(author),
        type=head[1],
        content=content.strip(),
        attributes=attributes,
        anchors=anchors,
        number=number,
        prose=False,
    )


def render_entry(entry: Entry) -> list[str]:
    pairs = entry.stored_attributes.items()
    links = "".join(f", {key} {_escape(str(value))}" for key, value in pairs)
    first, *continuation = entry.content.split("\n")
    head = f"- **{entry.type}** ({entry.timestamp}, {_escape(entry.author)}{links}): {first}"
    # Indented text cannot be mistaken for a heading, a fence, a conflict marker or an entry.
    return [head, *(f"  {line}" if line else "" for line in continuation)]


def _escape(text: str) -> str:
    return "".join(
        "".join(f"%{byte:02X}" for byte in char.encode())
        if char in "%,()" or not char.isprintable()
        else char
        for char in text
    )


def _unescape(text: str) -> str:
    if "%" not in text:
        return text
    from urllib.parse import unquote

    return unquote(text)
