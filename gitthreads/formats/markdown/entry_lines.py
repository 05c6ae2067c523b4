"""An entry as markdown: `- **type** (timestamp, author, key value): content`."""

import re

from gitthreads.formats.links import take_anchors
from gitthreads.formats.markdown.formatters import protected, unprotected
from gitthreads.model import Entry

_HEAD = re.compile(
    r"[-*+] {1,3}(?:\*\*|__)([A-Za-z_-]+?)(?:\*\*|__) "
    r"\(([0-9]{4}-[0-9]{2}-[0-9][^,()]*), ([^()]*)\):(?: |$)"
)
_LONGEST_HEAD = 200  # lines
# Says that the backslashes before `*` and `_` are ours. In any other entry they are the author's.
_ESCAPED = "escaped"


def starts_entry(line: str) -> bool:
    return _HEAD.match(line) is not None


def starts_wrapped_entry(lines: list[str], at: int) -> bool:
    """Whether an entry starts here whose head was wrapped, or pasted with no-break spaces."""
    is_bold = lines[at][1:].lstrip(" \xa0").startswith(("**", "__"))
    return is_bold and starts_entry(_with_whole_head(lines[at : at + _LONGEST_HEAD])[0])


def _with_whole_head(lines: list[str]) -> list[str]:
    first, end = lines[0], 1
    while "):" not in first and end < len(lines) and lines[end].startswith(("  ", "\t")):
        first, end = f"{first.rstrip()} {lines[end].lstrip()}", end + 1
    length = first.find("):") + 3
    return [first[:length].replace("\xa0", " ") + first[length:], *lines[end:]]


def parse_entry(lines: list[str], number: int) -> Entry:
    """The entry on these lines."""
    head = _HEAD.match(lines[0]) or _HEAD.match((lines := _with_whole_head(lines))[0])
    assert head is not None
    author, *pairs = head[3].split(", ")
    attributes: dict[str, object] = {}
    for pair in pairs:
        key, _, value = pair.partition(" ")
        attributes[_unescape(key)] = _unescape(value)
    anchors = take_anchors(attributes)
    content = lines[0][head.end() :]
    if len(lines) > 1:
        indent = " " * (head.start(1) - 2)
        continuation = (
            line[1:]
            if line[:1] == "\t"
            else line.removeprefix(indent)
            if line.strip()
            else line[2:]
            for line in lines[1:]
        )
        content = "\n".join([content, *continuation])
    if attributes.get(_ESCAPED) == "marks":
        del attributes[_ESCAPED]
        content = unprotected(content)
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
    if (content := protected(entry.content)) != entry.content:
        links += f", {_ESCAPED} marks"
    first, *continuation = content.split("\n")
    head = f"- **{entry.type}** ({entry.timestamp}, {_escape(entry.author)}{links}): {first}"
    # Indented text cannot be mistaken for a heading, a fence, a conflict marker or an entry.
    return [head, *(f"  {line}" if line else "" for line in continuation)]


def _escape(text: str) -> str:
    # A formatter would rewrite these, as it turns `__init__.py` into `**init**.py`.
    markup = {found.start() for found in re.finditer(r"[*\\`]|(?<![^\W_])_|_(?![^\W_])", text)}
    if re.fullmatch(r"`[^`]+` [0-9a-f.-]+", text):  # a citation, whose code span protects it
        markup = set()
    elif len(text) > 2 and text[0] == text[-1] == "`":  # a pattern or a glob
        markup = {found.start() + 1 for found in re.finditer(r"`|^ | $| (?= )", text[1:-1])}
    return "".join(
        "".join(f"%{byte:02X}" for byte in char.encode())
        if char in "%,()" or at in markup or not char.isprintable()
        else char
        for at, char in enumerate(text)
    )


def _unescape(text: str) -> str:
    if "%" not in text:
        return text
    from urllib.parse import unquote  # heavy, and seldom needed

    return unquote(text)
