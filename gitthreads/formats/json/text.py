"""JSON as text: reading it strictly, and splicing values in without touching the rest."""

from __future__ import annotations

import json
import re

from gitthreads.errors import FileError
from gitthreads.formats import limits
from gitthreads.formats.document import conflict_error, is_conflict_marker

_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder(strict=False)  # an editor's real tab in a string is still text


def load_json(text: str, path: str) -> object:
    """The value in the text, or a FileError with the line that is wrong."""
    try:
        value = json.loads(text, strict=False, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise _invalid(text, path, error) from None
    except RecursionError:
        raise _too_deep(path) from None
    except _Repeated as repeated:
        key = json.dumps(repeated.args[0], ensure_ascii=False)
        line = text.count("\n", 0, max(0, text.rfind(key))) + 1
        cause = f"the key {key} is there twice in one object"
        raise FileError(cause, path=path, line=line, hint="remove one of them") from None
    except ValueError as error:
        raise FileError("a number is too long", path=path, hint="put it in quotes") from error
    if text.count("[") + text.count("{") > limits.NESTING and _depth(value) > limits.NESTING:
        raise _too_deep(path)
    return value


class Item:
    """A member of an object or an element of an array, by its offsets in the text."""

    def __init__(self, key: str | None, start: int, value_start: int, end: int) -> None:
        self.key = key
        self.start = start
        self.value_start = value_start
        self.end = end


class Container:
    """The object or array that opens at `start` in valid JSON text (by default the outermost).

    Each edit returns the whole new text, laid out like the neighbouring items.
    """

    def __init__(self, text: str, start: int | None = None) -> None:
        self.text = text
        self.start = _skip(text, 0) if start is None else start
        self.items: list[Item] = []
        at = _skip(text, self.start + 1)
        while text[at] not in "]}":
            key, value_start = None, at
            if text[self.start] == "{":
                key, after_key = _DECODER.raw_decode(text, at)
                value_start = _skip(text, _skip(text, after_key) + 1)
            end = _DECODER.raw_decode(text, value_start)[1]
            self.items.append(Item(key, at, value_start, end))
            at = _skip(text, end)
            if text[at] == ",":
                at = _skip(text, at + 1)
        self.end = at + 1

    def find(self, key: str) -> Item | None:
        return next((item for item in self.items if item.key == key), None)

    def child(self, key: str) -> Container | None:
        item = self.find(key)
        holds_items = item is not None and self.text[item.value_start] in "[{"
        return Container(self.text, item.value_start) if item and holds_items else None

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

    def remove(self, item: Item) -> str:
        index = self.items.index(item)
        if index:
            start, end = self.items[index - 1].end, item.end
        elif len(self.items) > 1:
            start, end = item.start, self.items[1].start
        else:
            start, end = self.start + 1, self.end - 1
        return self.text[:start] + self.text[end:]

    def _insert(self, label: str, value: object, after: Item | None) -> str:
        text, gap = self.text, self._gap()
        if self.items:
            last = self.items[-1]
            body = text[last.value_start : last.end]
            one_line = not label and "\n" not in body and "\r" not in body
            rendered = self._render(value, "" if one_line else gap)
            at = (after or last).end
            return f"{text[:at]},{gap}{label}{rendered}{text[at:]}"
        if not gap.strip(" ") or not (label or isinstance(value, dict)):
            inside = label + self._render(value, "")
        else:
            inside = gap + label + self._render(value, gap) + gap.removesuffix(self._unit())
        return text[: self.start + 1] + inside + text[self.end - 1 :]

    def _gap(self) -> str:
        """The blank space that goes before an item."""
        if self.items:
            before = self.text[self.start : self.items[-1].start]
            gap = before[len(before.rstrip()) :]
            return gap or (" " if len(self.items) == 1 and '": ' in self.text else "")
        newline = re.search(r"\r\n|\n|\r", self.text)
        if newline is None or newline.start() > self.start:
            return " " if len(self.text.strip()) > 2 else (newline[0] if newline else "\n") + "  "
        line = self.text[self.text.rfind(newline[0], 0, self.start) + len(newline[0]) :]
        return newline[0] + line[: len(line) - len(line.lstrip(" \t"))] + self._unit()

    def _unit(self) -> str:
        indented = re.search(r"[\r\n]([ \t]+)\S", self.text)
        return indented[1] if indented else "  "

    def _render(self, value: object, gap: str) -> str:
        flat = isinstance(value, list) and all(isinstance(item, str) for item in value)
        if flat or not gap.strip(" "):
            return json.dumps(value, ensure_ascii=False)
        spread = json.dumps(value, ensure_ascii=False, indent=self._unit())
        return spread.replace("\n", re.findall(r"(?:\r\n|\n|\r)[ \t]*", gap or "\n")[-1])


class _Repeated(Exception):
    pass


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        from collections import Counter

        raise _Repeated(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return members


def _skip(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _depth(value: object) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [
            inner
            for item in level
            if isinstance(item, dict | list)
            for inner in (item.values() if isinstance(item, dict) else item)
        ]
    return depth


def _invalid(text: str, path: str, error: json.JSONDecodeError) -> FileError:
    for number, line in enumerate(text.split("\n"), 1):
        if is_conflict_marker(line):
            return conflict_error(path, number)
    cause = f"not valid JSON: {error.msg.removesuffix(' at')}" if text.strip() else "it is empty"
    return FileError(cause, path=path, line=error.lineno, hint="mend it, or restore it from git")


def _too_deep(path: str) -> FileError:
    return FileError(
        f"nested past the limit of {limits.NESTING} levels", path=path, hint="flatten it"
    )
