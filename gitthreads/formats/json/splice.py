"""Editing JSON as text, so that everything outside the edit keeps its bytes."""

from __future__ import annotations

import json
import re
from typing import NamedTuple

from gitthreads.formats.limits import LINE_WIDTH

_SPACE = r"[ \t\r\n]*"
_DECODER = json.JSONDecoder(strict=False)  # an editor's real tab in a string is still text
_NEWLINE = r"\r\n|\n|\r"
_STRING = r'"(?:\\.|[^"\\])*+"?'


class JsonItem(NamedTuple):
    """A member of an object or an element of an array, by its offsets in the text."""

    key: str | None
    start: int
    value_start: int
    end: int


class Container:
    """The object or array that opens at `start` in valid JSON text (by default the outermost).

    Each edit returns the whole new text, laid out like the neighbouring items.
    For text with comments, `bare` is `blank_comments(text)`. Edits keep the comments.
    """

    def __init__(self, text: str, start: int | None = None, *, bare: str | None = None) -> None:
        self.text = text
        self._bare = bare = bare or text
        self.start = _skip(bare, 0) if start is None else start
        self.items: list[JsonItem] = []
        at = _skip(bare, self.start + 1)
        while bare[at] not in "]}":
            key, value_start = None, at
            if bare[self.start] == "{":
                key, after_key = _DECODER.raw_decode(bare, at)
                value_start = _skip(bare, _skip(bare, after_key) + 1)
            end = _DECODER.raw_decode(bare, value_start)[1]
            self.items.append(JsonItem(key, at, value_start, end))
            at = _skip(bare, end)
            if bare[at] == ",":
                at = _skip(bare, at + 1)
        self.end = at + 1

    def __getitem__(self, key: str | int) -> JsonItem:
        return self.items[key] if isinstance(key, int) else {i.key: i for i in self.items}[key]

    def find(self, key: str) -> JsonItem | None:
        return next((item for item in self.items if item.key == key), None)

    def child(self, key: str) -> Container | None:
        item = self.find(key)
        return self.enter(item) if item and self.text[item.value_start] in "[{" else None

    def enter(self, item: JsonItem) -> Container:
        return Container(self.text, item.value_start, bare=self._bare)

    @property
    def inside(self) -> str:
        """The text between the brackets."""
        return self.text[self.start + 1 : self.end - 1]

    def replace_inside(self, inside: str) -> str:
        return self.text[: self.start + 1] + inside + self.text[self.end - 1 :]

    def set(self, key: str, value: object, *, after: str | None = None) -> str:
        """Replace a member's value, or add the member after another or at the end."""
        if item := self.find(key):
            rendered = self._render(value, self._gap())
            return self.text[: item.value_start] + rendered + self.text[item.end :]
        last = self.items[-1] if self.items else None
        colon = ":" if last and self.text[last.value_start - 1] == ":" else ": "
        return self._insert(json.dumps(key) + colon, value, self.find(after) if after else None)

    def append(self, value: object) -> str:
        return self._insert("", value, None)

    def inserted(self, runs: dict[int, list[object]]) -> str:
        """Put values before the items with these indexes, or at the end. It must have an item."""
        text, gap, last = self.text, self._gap(), self.items[-1]
        layout = gap if re.search(_NEWLINE, text[last.value_start : last.end]) else ""
        parts, at = [], 0
        for index, values in sorted(runs.items()):
            joined = f",{gap}".join(self._render(value, layout) for value in values)
            is_end = index == len(self.items)
            place = last.end if is_end else self.items[index].start
            parts += [text[at:place], f",{gap}{joined}" if is_end else f"{joined},{gap}"]
            at = place
        return "".join([*parts, text[at:]])

    def fitted(self, key: str) -> str:
        """Give each item of a member's list its own line, if prettier would."""
        item, gap = self.find(key), self._gap()
        written = self.text[item.start : item.end] if item else ""
        width = len(_last_line(gap).lstrip("\r\n") + written + ",")
        if not (item and gap.strip(" ")) or width <= LINE_WIDTH or re.search(_NEWLINE, written):
            return self.text
        value = _DECODER.raw_decode(self._bare, item.value_start)[0]
        spread = json.dumps(value, ensure_ascii=False, indent=self._unit())
        spread = spread.replace("\n", _last_line(gap))
        return self.text[: item.value_start] + spread + self.text[item.end :]

    def remove(self, item: JsonItem) -> str:
        """Take out an item with its comma and the space before it: the reverse of adding it."""
        text, index = self.text, self.items.index(item)
        start, end = len(text[: item.start].rstrip()), item.end
        after_line_comment = self._bare[start - 1] == " " and not text.endswith("*/", 0, start)
        if after_line_comment and not re.match(r",?[ \t]*[\r\n]", text[end:]):
            start = item.start  # that line end closes the comment
        if len(self.items) == 1:
            rest = text[self.start + 1 : start] + text[end : self.end - 1]
            return self.replace_inside(rest if rest.strip() else "")
        if index == len(self.items) - 1:
            comma = self._bare.index(",", self.items[index - 1].end)
            return text[:comma] + text[comma + 1 : start] + text[end:]
        if index == 0 and text[end : self.items[1].start].strip() == ",":
            return text[: item.start] + text[self.items[1].start :]
        comma = self._bare.index(",", end)
        return text[:start] + text[end:comma] + text[comma + 1 :]

    def replace_items(self, items: list[tuple[Container, JsonItem]]) -> str:
        """Hold these items instead. Each keeps its own text, indented to fit in here."""
        gap = self._gap()
        joined = f",{gap}".join(self._reindented(source, item, gap) for source, item in items)
        if self.items:
            return self.text[: self.items[0].start] + joined + self.text[self.items[-1].end :]
        return self._fill(joined, gap)

    def _insert(self, label: str, value: object, after: JsonItem | None) -> str:
        text, gap = self.text, self._gap()
        last = self.items[-1] if self.items else None
        at = len(text[: self.end - 1].rstrip())  # past any comment, which stays on its own line
        if after and after is not last:
            at = after.end
        elif at > (last.end if last else self.start + 1):
            gap = gap if gap.strip(" ") else self._new_line()
        elif not (last or label or isinstance(value, dict)):
            gap = ""
        if last is None:
            return self._fill(label + self._render(value, gap), gap)
        one_line = not label and not re.search(_NEWLINE, text[last.value_start : last.end])
        rendered = label + self._render(value, "" if one_line else gap)
        comma = (after or last).end
        return f"{text[:comma]},{text[comma:at]}{gap}{rendered}{text[at:]}"

    def _fill(self, items: str, gap: str) -> str:
        """Put the first items into an empty container."""
        if gap.strip(" "):
            items = gap + items + gap.removesuffix(self._unit())
        return self.replace_inside(self.inside.rstrip() + items)

    def _gap(self) -> str:
        """The blank space that goes before an item."""
        if self.items:
            before = self.text[self.start : self.items[-1].start]
            gap = before[len(before.rstrip()) :]
            return gap or (" " if len(self.items) == 1 and '": ' in self.text else "")
        before = self._bare[: self.start].lstrip()
        return " " if before and not re.search(_NEWLINE, before) else self._new_line()

    def _new_line(self) -> str:
        """A line break, indented one level more than the opening bracket's line."""
        newline = re.search(_NEWLINE, self.text)
        line = re.split(_NEWLINE, self.text[: self.start])[-1]
        margin = line[: len(line) - len(line.lstrip(" \t"))]
        return (newline[0] if newline else "\n") + margin + self._unit()

    def _unit(self) -> str:
        """One level of indentation."""
        indented = re.search(r"[\r\n]([ \t]+)\S", self._bare)
        return indented[1] if indented else "  "

    def _render(self, value: object, gap: str) -> str:
        flat = isinstance(value, list) and all(isinstance(item, str) for item in value)
        if flat or not gap.strip(" "):
            return json.dumps(value, ensure_ascii=False)
        spread = json.dumps(value, ensure_ascii=False, indent=self._unit())
        return spread.replace("\n", _last_line(gap))

    def _reindented(self, source: Container, item: JsonItem, gap: str) -> str:
        written = source.text[item.start : item.end]
        if source is self or source._gap() == gap:
            return written
        old_margin, old_unit = len(_last_line(source._gap()).lstrip("\r\n")), len(source._unit())

        def line_start(found: re.Match[str]) -> str:
            if found[1] is None:  # a string, in which a line break is content
                return found[0]
            depth = (len(found[1]) - old_margin) // old_unit
            return _last_line(gap) + self._unit() * depth if gap.strip(" ") else gap

        return re.sub(rf"{_STRING}|(?:{_NEWLINE})([ \t]*)", line_start, written)


def blank_comments(text: str) -> str:
    """Turn `//` and `/* */` comments into spaces, so that offsets and line numbers hold."""

    def blanked(found: re.Match[str]) -> str:
        return found[0] if found[0].startswith('"') else re.sub(r"[^\r\n]", " ", found[0])

    pattern = rf"(?s){_STRING}|//[^\r\n]*|/\*.*?(?:\*/|\Z)"
    return re.sub(pattern, blanked, text) if "/" in text else text


def _last_line(gap: str) -> str:
    """The gap without any blank lines."""
    return [gap, *re.findall(rf"(?:{_NEWLINE})[ \t]*", gap)][-1]


def _skip(text: str, at: int) -> int:
    space = re.compile(_SPACE).match(text, at)
    return space.end() if space else at
