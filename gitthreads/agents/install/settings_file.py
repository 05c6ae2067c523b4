"""Editing someone's JSON settings so that taking an edit back restores every byte."""

import json
import re
from typing import Any

from gitthreads.errors import FileError
from gitthreads.formats.encoding import Source
from gitthreads.formats.json.text import Container, load_json

Keys = tuple[str | int, ...]

_STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*+"?|//[^\r\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_BLANK_FILE = "file"


class SettingsFile:
    """`empties` remembers the inside of each object or list that was empty before an edit.

    Those are put back as they were; any other that a removal empties goes too.
    """

    _text: str
    _bare: str  # the text with its comments blanked out

    def __init__(
        self, source: Source | None, path: str, allows_comments: bool, empties: dict[str, str]
    ) -> None:
        self.path = path
        self.details: list[str] = []
        self._source = source or Source("")
        self._allows_comments = allows_comments
        self._empties = empties
        self._blank = not self._source.text.strip()
        self._absent = source is None
        self._load("{}" + self._source.newline if self._blank else self._source.text)
        self._expect((), self._values, dict)

    def get(self, keys: Keys, kind: type) -> Any:
        """The value there, or None. One of another kind is an error."""
        value = self._values
        for depth, key in enumerate(keys):
            self._expect(keys[:depth], value, dict if isinstance(key, str) else list)
            if isinstance(key, str) and key not in value:
                return None
            value = value[key]
        self._expect(keys, value, kind)
        return value

    def add(self, keys: Keys, value: object) -> None:
        """Add a member that is not there, and any parent that is missing."""
        parent = keys[:-1]
        if self.get(parent, dict) is None:
            self.add(parent, {keys[-1]: value})
        else:
            self._insert(parent, f"{json.dumps(keys[-1])}: ", value)

    def append(self, keys: Keys, value: object) -> None:
        if self.get(keys, list) is None:
            self.add(keys, [value])
        else:
            self._insert(keys, "", value)

    def replace(self, keys: Keys, value: str) -> None:
        box = self._container(keys[:-1])
        item = box.items[_position(box, keys[-1])]
        self._load(self._text[: item.value_start] + json.dumps(value) + self._text[item.end :])

    def remove(self, keys: Keys) -> None:
        parent, text = keys[:-1], self._text
        box = self._container(parent)
        at = _position(box, keys[-1])
        item = box.items[at]
        start, end = len(text[: item.start].rstrip()), item.end
        after_comment = self._bare[start - 1] == " " and not text.endswith("*/", 0, start)
        if after_comment and not re.match(r",?[ \t]*[\r\n]", text[end:]):
            start = item.start  # that line end closes the comment
        cuts = [(start, end)]
        if len(box.items) > 1:
            comma = self._bare.index(",", box.items[at - 1].end if item is box.items[-1] else end)
            cuts.append((comma, comma + 1))
        for start, end in sorted(cuts, reverse=True):
            text = text[:start] + text[end:]
        self._load(text)
        if len(box.items) == 1:
            self._emptied(parent)

    def encode(self) -> bytes | None:
        """None when the file held nothing but what has been removed."""
        return None if self._absent else self._source.encode(self._text)

    def _emptied(self, keys: Keys) -> None:
        box, text = self._container(keys), self._text
        inside = text[box.start + 1 : box.end - 1]
        before = self._empties.pop(json.dumps(keys), None)
        if before is not None and before.split() == inside.split():
            self._load(text[: box.start + 1] + before + text[box.end - 1 :])
        elif keys and not inside.strip():
            self.remove(keys)
        elif not keys and text == self._bare:
            self._absent = _BLANK_FILE not in self._empties
            self._text = self._empties.pop(_BLANK_FILE, "")

    def _insert(self, keys: Keys, label: str, value: object) -> None:
        box, text = self._container(keys), self._text
        closing = box.end - 1
        at = len(text[:closing].rstrip())  # past any comment, which stays with its own line
        newline, unit = self._source.newline, _indent_unit(self._bare)
        if box.items:
            last = box.items[-1]
            lead = _line_up_to(self._bare, last.start)
            on_one_line = lead.strip() and at == last.end
            indent = _blank_start(_line_up_to(text, last.start))
            head, tail = f"{text[: last.end]},{text[last.end : at]}", text[at:]
        else:
            self._remember(keys, text[box.start + 1 : closing])
            outer = _blank_start(_line_up_to(text, box.start))
            on_one_line, indent = "", outer + unit
            head, tail = text[:at], newline + outer + text[closing:]
        if on_one_line:
            new = f" {label}{json.dumps(value)}"
        else:
            new = f"\n{label}{json.dumps(value, indent=unit)}".replace("\n", newline + indent)
        self._blank = self._absent = False
        self._load(head + new + tail)

    def _remember(self, keys: Keys, inside: str) -> None:
        if not self._blank:
            self._empties[json.dumps(keys)] = inside
        elif self._absent:
            self._empties.clear()
        else:
            self._empties[_BLANK_FILE] = self._source.text

    def _load(self, text: str) -> None:
        self._text = text
        self._bare = _STRING_OR_COMMENT.sub(_blank_out, text) if "/" in text else text
        try:
            self._values: Any = load_json(self._bare if self._allows_comments else text, self.path)
        except FileError as error:
            if self._bare != text and not self._allows_comments:
                error.hint = "remove the comments: this agent reads the file as plain JSON"
            raise

    def _container(self, keys: Keys) -> Container:
        box = Container(self._bare)
        for key in keys:
            box = Container(self._bare, box.items[_position(box, key)].value_start)
        return box

    def _expect(self, keys: Keys, value: object, kind: type) -> None:
        if isinstance(value, kind):
            return
        start = 0
        if keys:
            box = self._container(keys[:-1])
            start = box.items[_position(box, keys[-1])].start
        raise FileError(
            f"{'.'.join(map(str, keys)) or 'the file'} must be "
            f"{'a JSON object' if kind is dict else 'a list'}",
            path=self.path,
            line=self._text.count("\n", 0, start) + 1,
            hint="mend it, or remove it",
        )


def _position(box: Container, key: str | int) -> int:
    return key if isinstance(key, int) else [item.key for item in box.items].index(key)


def _blank_out(match: re.Match[str]) -> str:
    """A comment becomes spaces, so that offsets and line numbers hold."""
    return match[0] if match[0].startswith('"') else re.sub(r"[^\r\n]", " ", match[0])


def _line_up_to(text: str, at: int) -> str:
    return text[max(text.rfind("\n", 0, at), text.rfind("\r", 0, at)) + 1 : at]


def _blank_start(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _indent_unit(text: str) -> str:
    indented = re.search(r'[\r\n]([ \t]+)"', text)
    return indented[1] if indented else "  "
