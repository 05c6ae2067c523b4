"""The text of any fragment: `name: value` lines, an indented body, and a last line with its id."""

import json
import re
from typing import NamedTuple

from gitthreads.errors import FileError
from gitthreads.formats.encoding import decode

_LAST_LINE = r"id: ([0-9]{8}-[0-9]{6}-[0-9]{6}-[0-9a-f]{12})(?: [0-9a-f]*)?\s*"
_LONGEST_PADDING = 2048


class Fragment(NamedTuple):
    """`path` is the fragment's own file. Ids sort in the order of writing."""

    path: str
    id: str
    values: dict[str, object]
    body: str

    @property
    def target(self) -> str:
        """The path of the file that it changes."""
        return str(self.values.get("thread") or self.values.get("ledger"))

    @property
    def mark(self) -> str:
        """What a fold leaves in the file for a change that leaves no other trace."""
        return self.id[-12:]

    def error(self, cause: str, line: int | None = None) -> FileError:
        return damaged(self.path, cause, line)


def damaged(path: str, cause: str, line: int | None = None) -> FileError:
    hint = "fix it, or restore it from git"
    return FileError(f"a damaged fragment: {cause}", path=path, line=line, hint=hint)


def render_fragment(fragment: Fragment) -> bytes:
    values, body = dict(fragment.values), fragment.body
    if re.search(r"[\r\0]|[^\S\n]$", body, re.M):  # what git or an editor would change
        values["text"], body = body, ""
    lines = [f"{name}: {_written(value)}" for name, value in values.items()]
    lines += ["", *(f"  {line}" if line else "" for line in body.split("\n"))] if body else []
    data = "\n".join([*lines, "", ""]).encode()
    # git takes a removed file and a new one for a rename if half of their bytes are the same.
    padding = fragment.mark * (min(len(data), _LONGEST_PADDING) // len(fragment.mark))
    return data + f"id: {fragment.id} {padding}\n".encode()


def parse_fragment(data: bytes, path: str) -> Fragment:
    written = decode(data, path).text.rstrip()
    *lines, last = written.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if not (ending := re.fullmatch(_LAST_LINE, last)):
        raise damaged(path, "its last line is not its id", len(lines) + 1)
    values: dict[str, object] = {}
    body: list[str] = []
    for number, line in enumerate(lines, 1):
        if line.startswith("  ") or not line.strip():
            body.append(line[2:])
            continue
        name, colon, value = line.rstrip().partition(": ")
        if not colon or any(body) or name in values:
            raise damaged(path, "expected a new `name: value`, or indented text", number)
        try:
            values[name] = json.loads(value) if value[0] in '"[{' else value
        except (ValueError, RecursionError):
            raise damaged(path, "the value is not valid JSON", number) from None
    if not isinstance(values.get("thread") or values.get("ledger"), str):
        raise damaged(path, "it names no thread or ledger", 1)
    if "\\u" in written and re.search("[\ud800-\udfff]", json.dumps(values, ensure_ascii=False)):
        raise damaged(path, "a value is not valid Unicode")
    text = values.pop("text", None)
    return Fragment(path, ending[1], values, str(text or "\n".join(body)).strip())


def _written(value: object) -> str:
    if isinstance(value, str) and value.isprintable() and re.fullmatch(r'[^"[{ ].*(?<! )', value):
        return value
    return json.dumps(value, ensure_ascii=False)
