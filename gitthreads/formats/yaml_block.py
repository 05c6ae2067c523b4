"""Reading a block of YAML with the place of each value, and quoting a value.

The libraries take longer to import than most commands take to run, so they load on first use.
"""

import io
import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from gitthreads.errors import FileError
from gitthreads.formats import limits

# A value, then the offsets of its key, its start and its end.
Member = tuple[object, int, int, int]
# The members by key and, if the block is not valid YAML, what is wrong with it.
Block = tuple[dict[str, Member], str | None]
FREE_TEXT_KEYS = {"title", "what", "why"}
_DELIMITER = r"(?m)^(?:-{3,}|\.{3})[ \t]*$"
_NULLS = ("", "~", "null", "Null", "NULL")
# libyaml takes these for line ends, and YAML 1.2 does not. It gets noncharacters instead.
_HIDE_BREAKS = str.maketrans("\x85\u2028\u2029", "\ufdd0\ufdd1\ufdd2")
_SHOW_BREAKS = {hidden: shown for shown, hidden in _HIDE_BREAKS.items()}
_TOO_DEEP = f"nested past the limit of {limits.NESTING} levels"
_COLON_HINT = "put quotes around a value that holds `: ` or starts with punctuation"


class _UnknownAlias(FileError):
    """It may be markdown's emphasis, as in `summary: *very* slow`."""


@lru_cache(maxsize=1024)  # many threads have the same tags, and a write reads its file twice
def read_yaml(delimited: str) -> Block | None:
    """The members of a block given with both `---` lines; None if it is prose between two rules.

    Offsets count from the start of `delimited`, and so do the lines of a FileError.
    """
    from frontmatter.default_handlers import YAMLHandler
    from yaml import YAMLError

    inside, _ = YAMLHandler(re.compile(_DELIMITER)).split(delimited)
    text = " " * delimited.index("\n") + inside
    try:
        members = _EventReader(text).members()
    except (YAMLError, _UnknownAlias) as error:
        if "nesting depth" in str(error):  # libyaml looks ahead, and may meet its own limit first
            raise FileError(
                f"in the front matter, {_TOO_DEEP}", line=2, hint="flatten it"
            ) from None
        return _read_line_by_line(text, error), f"the front matter is not valid YAML; {_COLON_HINT}"
    return None if members is None else (members, None)


def quoted(value: str) -> str:
    """The value as one quoted line, which means the same in YAML 1.1 and 1.2."""
    from ruamel.yaml import YAML  # PyYAML would write emoji as escapes
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString

    # As prettier has it: double quotes, unless they would need an escape.
    single = value.isprintable() and ('"' in value or "\\" in value)
    style = SingleQuotedScalarString if single else DoubleQuotedScalarString
    yaml = YAML()
    yaml.width = sys.maxsize  # folding a long command would change it
    stream = io.StringIO()
    yaml.dump({"k": style(value)}, stream)
    return stream.getvalue().removeprefix("k: ").removesuffix("\n")


class _EventReader:
    """Reads events rather than objects: values stay text, and keep their place in the file."""

    def __init__(self, text: str) -> None:
        import yaml

        loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
        self._text = text
        self._kinds = yaml.events
        hidden = text if text.isascii() else text.translate(_HIDE_BREAKS)
        self._restore = _SHOW_BREAKS if hidden != text else {}
        self._events: Iterator[Any] = yaml.parse(hidden, loader)
        self._anchors: dict[str, tuple[object, int]] = {}
        self._size = 0
        self._end = 0

    def members(self) -> dict[str, Member] | None:
        _, _, first = next(self._events), next(self._events), next(self._events, None)
        if first is None:
            return {}
        if not isinstance(first, self._kinds.MappingStartEvent):
            return None
        members: dict[str, Member] = {}
        while not isinstance(key := next(self._events), self._kinds.MappingEndEvent):
            name = str(self._value(key, 1)).lower()
            if name in members:
                raise _error_at(f"the key `{name}` is there twice", key, "remove one of them")
            after_colon = self._text.find(":", self._end) + 1
            event = next(self._events)
            value, start = self._value(event, 1), event.start_mark.index
            end = len(self._text[: self._end].rstrip())
            if value is None and getattr(event, "value", None) == "":
                start = end = after_colon
            members[name] = (value, key.start_mark.index, start, end)
        for _ in self._events:  # what follows the mapping may still be wrong
            pass
        return members

    def _value(self, event: Any, depth: int) -> object:
        size_before = self._size
        value: object
        if isinstance(event, self._kinds.AliasEvent):
            if event.anchor not in self._anchors:
                cause = f"in the front matter, the alias *{event.anchor} names nothing"
                raise _UnknownAlias(cause, line=event.start_mark.line + 1, hint="put it in quotes")
            value, size = self._anchors[event.anchor]
            self._size, self._end = self._size + size, event.end_mark.index
            if self._size > limits.ALIAS_EXPANSION:
                cause = f"its aliases multiply past the limit of {limits.ALIAS_EXPANSION:,} values"
                raise _error_at(cause, event, "write the values out")
            return value
        self._size += 1
        if isinstance(event, self._kinds.ScalarEvent):
            text = event.value.translate(self._restore) if self._restore else event.value
            value = None if not event.style and text in _NULLS else text
            self._end = event.end_mark.index
        else:
            value = self._collection(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - size_before)
        return value

    def _collection(self, start: Any, depth: int) -> object:
        if depth >= limits.NESTING:
            raise _error_at(_TOO_DEEP, start, "flatten it")
        items = []
        while not isinstance(event := next(self._events), self._kinds.CollectionEndEvent):
            items.append(self._value(event, depth + 1))
        if start.flow_style:
            self._end = event.end_mark.index
        return items if isinstance(start, self._kinds.SequenceStartEvent) else {}


def _read_line_by_line(text: str, error: Exception) -> dict[str, Member]:
    """Each top-level key on its own, taking a value that only lacks quotes as plain text."""
    from yaml import YAMLError

    starts = [found.start() for found in re.finditer(r"(?m)^[^\s#-]", text)]
    members: dict[str, Member] = {}
    repaired = False
    for start, end in zip(starts, [*starts[1:], len(text)], strict=False):
        piece = text[start:end]
        try:
            found = _EventReader(piece).members()
        except (YAMLError, _UnknownAlias) as own:
            found = _plain_list(piece) or _plain_member(piece)
            if repaired and not found:  # `error` is about a line that can be read
                failure = _syntax_error(own, piece)
                failure.line = (failure.line or 1) + text.count("\n", 0, start)
                raise failure from None
            repaired = True
        except FileError:
            found = None
        if not found or found.keys() & members.keys():
            raise _syntax_error(error, text)
        for name, (value, key_at, value_at, value_end) in found.items():
            members[name] = (value, start + key_at, start + value_at, start + value_end)
    if not repaired:
        raise _syntax_error(error, text)
    return members


def _plain_member(piece: str) -> dict[str, Member] | None:
    found = re.match(r"(\w[\w -]*+):[ \t]++(\S[^\n]*+(?:\n[ \t]++\S[^\n]*+)*+)\s*+\Z", piece)
    if not found:
        return None
    key, value = found[1].strip().lower(), found[2].rstrip()
    # An opening quote or bracket that never closes is damage, not text.
    closer = {"[": "]", "{": "}", '"': '"', "'": "'"}.get(value[0], "")
    is_alias = re.fullmatch(r"\*[\w-]+", value) and key not in FREE_TEXT_KEYS
    if is_alias or closer not in value[1:]:
        return None
    span = (found.start(2), found.start(2) + len(value))
    return {key: (re.sub(r"\n\s+", " ", value), 0, *span)}


def _plain_list(piece: str) -> dict[str, Member] | None:
    """A list with an item such as `@sam`."""
    found = re.match(r"(\w[\w -]*+):\s++(\[[^\[\]\n]*+\]|- .*+(?:\n *+- .*+)*+)\s*+\Z", piece)
    if not found or (key := found[1].strip().lower()) in FREE_TEXT_KEYS:
        return None
    written = found[2]
    items = written[1:-1].split(",") if written[0] == "[" else re.split(r"\n *- ", written[2:])
    return {key: ([item.strip().strip("'\"") for item in items], 0, *found.span(2))}


def _syntax_error(error: Exception, text: str) -> FileError:
    if isinstance(error, FileError):
        return error
    mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
    if "block mapping" in str(getattr(error, "context", "")):  # that context is the whole block
        mark = getattr(error, "problem_mark", mark)
    # A forbidden character has no mark, and libyaml counts its position in bytes.
    position = mark.index if mark else text.find(chr(getattr(error, "character", 0)))
    cause = getattr(error, "problem", None) or str(error).partition("\n")[0]
    line = text.count("\n", 0, max(position, 0)) + 1
    if "nesting depth" in cause:  # libyaml reads ahead, and meets its own higher limit first
        return FileError(f"in the front matter, {_TOO_DEEP}", line=line, hint="flatten it")
    return FileError(
        f"the front matter is not valid YAML: {cause}",
        line=line,
        hint="fix that line; quotes around the value usually do it",
    )


def _error_at(cause: str, event: Any, hint: str) -> FileError:
    return FileError(f"in the front matter, {cause}", line=event.start_mark.line + 1, hint=hint)
