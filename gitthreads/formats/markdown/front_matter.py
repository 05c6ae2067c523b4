"""The YAML block at the top of a markdown thread: where it is, and splicing values into it."""

import re
from collections.abc import Callable, Collection, Sequence

from gitthreads.errors import FileError
from gitthreads.formats import limits
from gitthreads.formats.fields import read_tags
from gitthreads.formats.limits import LINE_WIDTH
from gitthreads.formats.lines import Lines, conflict_error, is_conflict_marker
from gitthreads.formats.markdown.flattened import unflatten, unflatten_wait
from gitthreads.formats.yaml_block import FREE_TEXT_KEYS, Block, quoted

YamlReader = Callable[[str], Block | None]

_YAML_1_1_WORDS = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"}


class FrontMatter:
    """A block on lines `start` to `end`, both delimiters included.

    If a formatter flattened it, `restored` has the lines to put there before any edit.
    """

    def __init__(self, start: int, end: int, text: str, block: Block) -> None:
        self.restored: list[str] = []
        self.start = start
        self.end = end
        self._text = text
        self._members, self._problem = block
        self.values = {name: member[0] for name, member in self._members.items()}
        for name in self._members.keys() & FREE_TEXT_KEYS:
            self.values[name] = self._as_typed(name)

    @property
    def predicate_problem(self) -> str | None:
        """Why the predicate, if there is one, may not be what its author typed."""
        if "predicate" in self._members and self.written("predicate")[:1] in ("!", "&"):
            return "YAML takes the predicate's first word for a tag or anchor; put it in quotes"
        if "predicate_as_formatted" in self._members and not self.values.get("predicate"):
            return (
                "a formatter flattened the front matter, and may have changed the predicate; "
                "restore it from git"
            )
        return self._problem

    def text_of(self, *names: str) -> str | None:
        """The first of these keys that holds text."""
        for name in names:
            if (value := self.values.get(name)) and isinstance(value, str):
                return value
        return None

    def written(self, name: str) -> str:
        _, _, start, end = self._members[name]
        return self._text[start:end]

    def set(self, lines: Lines, name: str, value: str | None) -> None:
        """Set a key, in the quoting that it has; None removes it."""
        if name not in self._members:
            if value is not None:
                self._add(lines, f"{name}: {scalar(value)}")
        elif value is None:
            _, key_at, _, end = self._members[name]
            lines.replace(self._line_of(key_at), self._line_of(end) + 1, [])
        else:
            self._splice(lines, name, _in_style_of(self.written(name), value))

    def add_tags(self, lines: Lines, tags: Sequence[str]) -> None:
        if "tags" not in self._members:
            self._add(lines, *tag_lines(tags))
            return
        value, _, start, end = self._members["tags"]
        written = self.written("tags")
        if isinstance(value, list) and written.startswith("-"):
            indent = " " * (start - self._text.rfind("\n", 0, start) - 1)
            lines.insert(self._line_of(end) + 1, [f"{indent}- {scalar(tag)}" for tag in tags])
        elif isinstance(value, list) and written.startswith("["):
            body = written[1:-1]
            ending = "" if not value or body.rstrip().endswith(",") else ","
            gap = " " if value else ""
            longer = f"[{body}{ending}{gap}{flow_list(tags)[1:]}"
            if written == flow_list(old := read_tags(value)) and len(longer) + 6 > LINE_WIDTH:
                _, key_at, _, _ = self._members["tags"]
                if self._text[key_at - 1 : self._text.index("\n", end)] == f"\ntags: {written}":
                    at = self._line_of(key_at)
                    lines.replace(at, at + 1, tag_lines([*old, *tags]))
                    return
            self._splice(lines, "tags", longer)
        elif not isinstance(value, dict):
            self._splice(lines, "tags", flow_list([*read_tags(value), *tags]))

    def remove_tags(self, lines: Lines, tags: Collection[str]) -> None:
        had = read_tags(self.values.get("tags"))
        kept = [tag for tag in had if tag not in tags]
        if kept == had:
            return
        _, _, start, end = self._members["tags"]
        rows = range(self._line_of(start), self._line_of(end) + 1)
        items = [at for at in rows if lines.lines[at].lstrip().startswith("- ")]
        if len(items) != len(had):
            self._splice(lines, "tags", flow_list(kept))
        elif not kept:
            self.set(lines, "tags", None)
        else:
            for at in (at for at, tag in zip(items, had, strict=True) if tag in tags):
                lines.replace(at, at + 1, [])

    def _as_typed(self, name: str) -> object:
        """Free text as typed: YAML would read `[WIP]` as a list, and `Fix #118` as `Fix`."""
        value, _, start, end = self._members[name]
        rest = self._text[end : self._text.index("\n", end)]
        is_plain = self._text[start:end] == value or self._text[start] in "[{"
        cut_short = rest.lstrip()[1:2].isdigit()
        if is_plain and (cut_short or not isinstance(value, str)):
            return self._text[start:end] + (rest.rstrip() if cut_short else "")
        return value

    def _add(self, lines: Lines, *new: str) -> None:
        first_key = min((member[1] for member in self._members.values()), default=0)
        indent = self._text[self._text.rfind("\n", 0, first_key) + 1 : first_key]
        lines.insert(self.end - 1, [indent + line for line in new])

    def _splice(self, lines: Lines, name: str, new: str) -> None:
        _, _, start, end = self._members[name]
        before = self._text[self._text.rfind("\n", 0, start) + 1 : start]
        after = self._text[end : self._text.index("\n", end)]
        replaced = before + (" " if start == end else "") + new + after
        lines.replace(self._line_of(start), self._line_of(end) + 1, replaced.split("\n"))

    def _line_of(self, offset: int) -> int:
        return self.start + self._text.count("\n", 0, offset)


def find_front_matter(lines: list[str], path: str, reader: YamlReader) -> FrontMatter | None:
    """The block at the top of the file, or under a title that someone put above it."""
    if front := _flattened(lines, path, reader):
        return front
    start = _next_text(lines, 0)
    at_top = start < len(lines) and _is_rule(lines[start])
    if not at_top:
        if start == len(lines) or not lines[start].startswith("# "):
            return None
        start = _next_text(lines, start + 1)
        if start == len(lines) or not _is_rule(lines[start]):
            return None
    end = next((at + 1 for at in range(start + 1, len(lines)) if _closes(lines[at])), None)
    content = (line for line in lines[start + 1 : end] if line.strip() and line[0] != "#")
    keyed = re.match(r"""\s*["']?\w[\w .-]*+["']?:(\s|$)""", first := next(content, ""))
    # Otherwise this is a horizontal rule, and what follows it is markdown.
    if not (keyed or is_conflict_marker(first) or (at_top and end == start + 2)):
        return None
    if not lines[start + 1].strip() and (
        not at_top or lines[_next_text(lines, start + 1)][0] == "#"
    ):
        return None
    if end is None:
        if not at_top:
            return None
        cause, hint = "the front matter is never closed", "end it with a line of `---`"
        raise FileError(cause, path=path, line=start + 1, hint=hint)
    return _read(lines, start, end, path, reader)


def scalar(value: str) -> str:
    """The value as YAML: bare when no reader can mistake it, else quoted."""
    words = r"[A-Za-z][A-Za-z0-9_./;-]*+(?: [A-Za-z0-9_./;-]++)*+"
    if re.fullmatch(words, value) and value.lower() not in _YAML_1_1_WORDS:
        return value
    return quoted(value)


def flow_list(values: Sequence[str]) -> str:
    return f"[{', '.join(map(scalar, values))}]"


def tag_lines(tags: Sequence[str]) -> list[str]:
    line = f"tags: {flow_list(tags)}"
    return [line] if len(line) <= LINE_WIDTH else ["tags:", *(f"  - {scalar(t)}" for t in tags)]


def _flattened(lines: list[str], path: str, reader: YamlReader) -> FrontMatter | None:
    start = _next_text(lines, 1) if lines and lines[0].startswith("# ") else 0
    if len(lines) < start + 3 or not lines[start].startswith(("___", "---")) or lines[start + 1]:
        return None
    found = None if start else unflatten(lines)
    length, block = found or unflatten_wait(lines[start:]) or (0, [])
    is_intact = not start and lines[0][0] == "-" and _closes(lines[length - 1])
    if not block or is_intact or not (front := _read(block, 0, len(block), path, reader)):
        return None
    front.start, front.end, front.restored = start, start + length, block
    return front


def _read(
    lines: list[str], start: int, end: int, path: str, reader: YamlReader
) -> FrontMatter | None:
    text = "\n".join(lines[start:end])
    if len(text.encode()) > limits.FRONT_MATTER_BYTES:
        cause, hint = "the front matter is over the limit of 64 KiB", "move long text to the body"
        raise FileError(cause, path=path, line=start + 1, hint=hint)
    for at in range(start, end):
        if is_conflict_marker(lines[at]):
            raise conflict_error(path, at + 1)
    try:
        block = reader(text)
    except FileError as error:
        error.path, error.line = path, start + (error.line or 1)
        raise
    return FrontMatter(start, end, text, block) if block else None


def _in_style_of(written: str, value: str) -> str:
    if re.fullmatch(r"[0-9]{4}-[0-9][0-9TZ:+-]*|[A-Za-z_ -]+", value):
        if written[:1] in ("'", '"'):
            return written[0] + value + written[0]
        if written[:1].isdigit() and value[0].isdigit():
            return value
    return scalar(value)


def _next_text(lines: list[str], start: int) -> int:
    while start < len(lines) and not lines[start].strip():
        start += 1
    return start


def _is_rule(line: str) -> bool:
    return line.startswith("---") and not line.rstrip(" \t").strip("-")


def _closes(line: str) -> bool:
    return _is_rule(line) or line.rstrip(" \t") == "..."
