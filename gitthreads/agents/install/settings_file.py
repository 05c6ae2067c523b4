"""Editing an agent's JSON settings so that undoing an edit restores every byte."""

import json
from typing import Any

from gitthreads.errors import FileError
from gitthreads.formats.encoding import Source
from gitthreads.formats.json.splice import Container, blank_comments
from gitthreads.formats.json.text import load_json
from gitthreads.text import plural

Keys = tuple[str | int, ...]

_BLANK_FILE = "file"


class JsonSettings:
    """`empties` remembers the inside of each object or list that was empty before an edit.

    When a removal empties one of those, it is restored. Any other emptied one is removed.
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

    def set(self, keys: Keys, value: object) -> None:
        """Set an object's member, adding any parent that is missing."""
        parent = keys[:-1]
        if self.get(parent, dict) is None:
            self.set(parent, {keys[-1]: value})
        else:
            self._load(self._container_to_fill(parent).set(str(keys[-1]), value))

    def append(self, keys: Keys, value: object) -> None:
        if self.get(keys, list) is None:
            self.set(keys, [value])
        else:
            self._load(self._container_to_fill(keys).append(value))

    def remove(self, keys: Keys) -> None:
        parent = self._container(keys[:-1])
        self._load(parent.remove(parent[keys[-1]]))
        if len(parent.items) == 1:
            self._emptied(keys[:-1])

    def describe(self, verb: str, count: int, noun: str) -> None:
        """Add a detail such as `add 2 hooks`, unless the count is 0."""
        if count:
            self.details.append(f"{verb} {plural(count, noun)}")

    def encode(self) -> bytes | None:
        """None when the file held nothing but what has been removed."""
        return None if self._absent else self._source.encode(self._text)

    def _emptied(self, keys: Keys) -> None:
        container = self._container(keys)
        before = self._empties.pop(json.dumps(keys), None)
        if before is not None and before.split() == container.inside.split():
            self._load(container.replace_inside(before))
        elif keys and not container.inside:
            self.remove(keys)
        elif not keys and self._text == self._bare:
            self._absent = _BLANK_FILE not in self._empties
            self._text = self._empties.pop(_BLANK_FILE, "")

    def _container_to_fill(self, keys: Keys) -> Container:
        container = self._container(keys)
        if not container.items:
            self._remember(keys, container.inside)
        self._blank = self._absent = False
        return container

    def _remember(self, keys: Keys, inside: str) -> None:
        if not self._blank:
            self._empties[json.dumps(keys)] = inside
        elif self._absent:
            self._empties.clear()
        else:
            self._empties[_BLANK_FILE] = self._source.text

    def _load(self, text: str) -> None:
        self._text = text
        self._bare = blank_comments(text)
        try:
            self._values: Any = load_json(self._bare if self._allows_comments else text, self.path)
        except FileError as error:
            if self._bare != text and not self._allows_comments:
                error.hint = "remove the comments: this agent reads the file as plain JSON"
            raise

    def _container(self, keys: Keys) -> Container:
        container = Container(self._text, bare=self._bare)
        for key in keys:
            container = container.enter(container[key])
        return container

    def _expect(self, keys: Keys, value: object, kind: type) -> None:
        if isinstance(value, kind):
            return
        start = self._container(keys[:-1])[keys[-1]].start if keys else 0
        raise FileError(
            f"{'.'.join(map(str, keys)) or 'the file'} must be "
            f"{'a JSON object' if kind is dict else 'a list'}",
            path=self.path,
            line=self._text.count("\n", 0, start) + 1,
            hint="fix it, or remove it",
        )
