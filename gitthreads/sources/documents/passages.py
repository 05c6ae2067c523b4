"""A markdown document as passages, each with its line and what it stands under."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from gitthreads.formats.markdown.outline import Heading, Outline
from gitthreads.formats.sentences import without_bold
from gitthreads.formats.yaml_block import read_yaml

_FRONT_MATTER = r"(?s)---[ \t]*\n(?:.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|$)"
_LINK = r"!?\[([^\[\]]*)\]\([^()\s]*(?: \"[^\"]*\")?\)"
_ITEM = re.compile(r" ?(?:[-*+]|[0-9]{1,3}[.)])\s+")
# `Status: accepted`, in bold or not, or as a row of a table.
_FIELD = re.compile(
    r"[*_]{0,2}([^\W\d_][\w '’-]{1,30}?)(?: \([^()]{1,30}\))?[*_]{0,2} ?[:：][*_]{0,2}(?!//)\s*"
    r"|\|\s*[*_]{0,2}(\w+)[*_:]{0,3}\s*\|(?=[^|]*\|?\s*$)"
)
_STARTS_A_FIELD = re.compile(r"(?i)\*\*[^*]{2,32}(?::\*\*|\*\*:)|(?:status|date|decision)\s?:|\|")


class Passage(NamedTuple):
    """A paragraph, or an item with all that is under it. `under` are its headings, outermost first.

    If it starts like `Status: accepted`, then `field` is `status` and `value` is `accepted`.
    """

    line: int
    text: str
    under: tuple[Heading, ...]
    is_item: bool
    is_code: bool
    field: str
    value: str
    cells: Mapping[str, str] = {}  # of a table's row, by their columns

    def is_about(self, names: str) -> bool:
        """Whether the pattern matches its field, or a heading above it."""
        above = (heading.name for heading in self.under)
        return any(re.fullmatch(names, name) for name in (self.field, *above))


class Page:
    """`front` is the front matter, with its keys in lower case and spaces between their words."""

    def __init__(self, text: str, path: str) -> None:
        text = text.replace("\r\n", "\n")
        block = re.match(_FRONT_MATTER, text)
        members = (block and read_yaml(block[0])) or None
        self.front: dict[str, Any] = {
            re.sub("[-_]", " ", key.lower()): member[0]
            for key, member in (members[0] if members else {}).items()
        }
        start = len(block[0].rstrip("\n").split("\n")) if block and members else 0
        self._outline = Outline(text.split("\n"), range(start), path)
        self.headings = self._outline.headings
        self.passages = list(_with_columns(list(self._read(start))))

    def _read(self, start: int) -> Iterator[Passage]:
        outline, headings = self._outline, {heading.at: heading for heading in self.headings}
        under: tuple[Heading, ...] = ()
        held: list[str] = []
        first, after_gap = start, False
        for at, line in enumerate([*outline.lines[start:], "---"], start):
            is_code = at in outline.fenced
            is_break = not is_code and (
                at in headings or at in outline.underlines or re.fullmatch(r"[-*_]{3,}\s*", line)
            )
            if not line.strip() and not is_code:
                after_gap = True
                continue
            continues_item = bool(held) and _ITEM.match(held[0]) and line.startswith(("  ", "\t"))
            is_new = is_code != (first in outline.fenced) or (
                not is_code and (after_gap or _ITEM.match(line) or _STARTS_A_FIELD.match(line))
            )
            if held and (is_break or (is_new and not continues_item)):
                yield from _passage(first, held, under, first in outline.fenced)
                held = []
            if heading := headings.get(at):
                under = (*(one for one in under if one.level < heading.level), heading)
                if re.match(r"(?i)\W*(?:status|date)\W*: *\S", heading.text):
                    yield from _passage(at, [heading.text], under[:-1], False)
            elif not is_break:
                first = first if held else at
                held.append(line)
            after_gap = False


def _passage(
    at: int, lines: list[str], under: tuple[Heading, ...], is_code: bool
) -> Iterator[Passage]:
    item = None if is_code else _ITEM.match(lines[0])
    text = "\n".join(lines)[item.end() if item else 0 :]
    text = re.sub(r"(?s)<!--.*?(?:-->|$)", "", text).strip().removeprefix("> ")
    field = None if is_code else _FIELD.match(text)
    name = re.sub("[-_]", " ", (field[1] or field[2]).lower()) if field else ""
    value = text[field.end() :].strip("| ") if field else text
    if any(map(str.isalnum, text)) and not (text[0] == "!" and re.fullmatch(_LINK, text)):
        yield Passage(at + 1, text, under, bool(item), is_code, name, value)
    if name in ("date", "author", "deciders") and (more := re.search(r"\s\**Status\**:.*", value)):
        yield from _passage(at, [more[0]], under, False)


def _with_columns(passages: list[Passage]) -> Iterator[Passage]:
    """Each row of a table gets its `cells`. If it is the only one, they are fields too."""
    for is_table, run in groupby(passages, lambda one: one.text[0] == "|" and not one.is_code):
        rows = list(run)
        names, *cells = (
            [plain(cell) for cell in row.text.strip("| ").split("|")] if is_table else []
            for row in rows
        )
        names = [name.lower() for name in names]
        # In a table of fields, the first row may be `| Status | Accepted |`.
        if {"status", "decision"}.isdisjoint(names) or (len(names) < 3 and "date" not in names):
            yield from rows
            continue
        for row, values in zip(rows[1:], cells, strict=True):
            yield row._replace(cells=dict(zip(names, values, strict=False)), field="")
            for name, value in zip(names, values, strict=False) if len(cells) == 1 else ():
                yield row._replace(text=f"{name}: {value}", field=name, value=value)


def plain(markdown: str) -> str:
    """On one line, without emphasis or the addresses of links."""
    return " ".join(without_bold(re.sub(_LINK, r"\1", markdown)).split())
