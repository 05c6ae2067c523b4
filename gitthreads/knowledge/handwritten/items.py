"""Hand-written markdown as a list of items: bullets, table rows and paragraphs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from gitthreads.formats.markdown.outline import Outline
from gitthreads.formats.markdown.prose import is_placeholder
from gitthreads.formats.sentences import without_bold
from gitthreads.knowledge.handwritten.section_kinds import kind_of_section

_BULLET = r"(?:[-*+]|\d{1,3}[.)])\s+(?:\[(.)\]\s+)?"
_TICKS = "✅✔✓☑"
_DONE_WORDS = (
    *("done", "completed", "complete", "shipped", "fixed", "merged", "resolved", "closed"),
    *("dropped", "cancelled", "canceled", "obsolete"),
)
_DONE = "|".join(_DONE_WORDS)
# "Done: x", "DONE x", "x — done", "x (done, May 3)" or a struck start; not "Complete the form".
_IS_DONE = (
    rf"^\W*(?:(?i:{_DONE})\s*(?:[:—–(\].]|- |\d{{4}}|$)|(?:DONE|COMPLETED|SHIPPED|FIXED)\b)"
    rf"|(?:[—–(\[→:]| -) ?(?i:{_DONE})(?:[)\].]*$| ?[—,:(]| \d{{4}}| in (?:PR|#))"
    r"|\bDONE\W*$"
)
# A label of these kinds counts wherever it is. Any other is part of what its section says, as an
# "Outcome:" is in a list of attempts.
_URGENT = ("step", "constraint")
_TELLING = (*_URGENT, "non-goal", "dead-end", "decision", "question", "blocker")
# The kind of an item that says nothing, such as a template's placeholder.
FILLER = "filler"
_SHORT_CODE = 3
_JOINED_LIST = 400


@dataclass(eq=False, repr=False)
class Item:
    """`kind` comes from its own label, else from the nearest of `headings` that has a kind."""

    text: str
    headings: list[str]
    section: int  # its place among the sections that were read
    listed: bool = False
    box: str = ""  # the character in its tick box, if it has one
    kind: str = ""
    source: str = ""  # the label or heading that gave it its kind
    label: str = ""
    is_code: bool = False
    indent: int = 0
    own_text: str = ""  # set once the bullets under it are joined to `text`
    first_words: str = ""  # `text` as it was read, which its id is made from
    # Its lines, and those since the item before: every line of a section is in one item.
    lines: list[str] = field(default_factory=list)

    @property
    def done(self) -> bool:
        if self.box:
            return self.box in "xX-" or self.text.startswith("~~")
        text = self.own_text or self.text
        ticked = any(tick in text[:4] + text[-25:] for tick in _TICKS)
        return ticked or text.startswith("~~") or _says_done(text)


def read_items(sections: Iterable[tuple[str, str]]) -> list[Item]:
    """The items of (heading, text) pairs. GSD's `<next_action>` tags count as headings."""
    reader = _Reader()
    for section, (name, text) in enumerate(sections):
        reader.read(section, name, text)
    for item in reader.items:
        item.text = " ".join(without_bold(item.text).split())
        item.first_words = item.own_text or item.text
        if _is_field(item.text):  # YAML's marks for a value on several lines
            item.text = re.sub(r"^(\w+:) [|>]-?;? ", r"\1 ", item.text)
        # GSD's template begins a context with "*Created from conversation on DATE.*"
        if is_placeholder(item.text) or item.text[:9] + item.text[-1] == "*Created *":
            item.kind = FILLER
    fillers = [item for item in reader.items if item.kind == FILLER]
    return _with_kinds([item for item in reader.items if item.kind != FILLER]) + fillers


class _Reader:
    def __init__(self) -> None:
        self.items: list[Item] = []
        self._tag = ""  # it may hold headings, and so span sections
        self._headings: dict[int, str] = {}
        self._open: Item | None = None
        self._indent = 0
        self._after_gap = False
        self._section = 0
        self._unclaimed: list[str] = []  # the lines that no item holds yet

    def read(self, section: int, name: str, text: str) -> None:
        self._section, self._headings, self._open = section, {0: name}, None
        lines = text.split("\n")
        # Indented, since the outline looks for entries and conflict markers at the margin.
        fenced = set()
        if "```" in text or "~~~" in text or "<!--" in text:
            fenced = Outline([f" {line.strip()}" for line in lines], range(0), "").fenced
        code: list[str] = []
        for at, line in enumerate([*lines, ""]):
            if at in fenced:
                self._unclaimed.append(line)
                code += [line.strip()] if line.strip()[:3] not in ("```", "~~~", "") else []
                continue
            if code:
                self._add_code(code)
                code = []
            self._unclaimed.append(line)
            self._read_line(line.expandtabs(4), "".join(lines[at + 1 : at + 2]))
        if self.items and self.items[-1].section == section:
            self._claim(self.items[-1])
        elif any(map(str.strip, self._unclaimed)):
            self._add("", listed=False)
        self._unclaimed = []

    def _read_line(self, line: str, following: str) -> None:
        text = line.strip().lstrip("> ")
        text = f"-{text[1:]}" if text[:1] == "•" else text
        indent = len(line) - len(line.lstrip())
        level = len(text) - len(text.lstrip("#"))
        if not text.strip("-=*_|: "):
            self._open = self._open if self._open and self._open.listed else None
            self._indent = self._indent if text == "" else -1
            self._after_gap = True
            return
        after_gap, self._after_gap = self._after_gap, False
        if text[0] == "<" and (tag := re.match(r"<(/?)([a-z_-]+)>(.*?)(</\2>)?$", text)):
            self._read_tag(*tag.groups(""))
        elif level and text[level : level + 1] == " ":
            self._headings = {n: name for n, name in self._headings.items() if n < level}
            self._headings[level], self._open = text[level:].strip(" #").replace("**", ""), None
        elif text[0] == "|":
            if following.strip("-|: \t") or "-" not in following:  # not the table's header
                cells = (cell.strip() for cell in text.strip("|").split("|"))
                self._add(" — ".join(cell for cell in cells if cell.strip("-—")), listed=True)
            self._open = None
        elif text[0] in "-*+0123456789" and (bullet := re.match(_BULLET, text)):
            self._read_bullet(text[bullet.end() :], bullet[1] or "", indent)
        elif self._open and self._continues(text, indent, after_gap):
            self._open.text += ("; " if _is_field(text) else " ") + text
            self._claim(self._open)
        else:
            self._add(text, listed=False)
            self._indent = indent

    def _continues(self, text: str, indent: int, after_gap: bool) -> bool:
        if indent > self._indent >= 0:
            return True
        if after_gap:
            return False
        label = _label(text)
        starts_anew = text.startswith("**") or _is_field(text) or kind_of_section(label)
        return not (label and starts_anew)

    def _read_tag(self, closing: str, name: str, text: str, closed: str) -> None:
        self._tag = "" if closing else name.replace("_", " ").capitalize()
        self._headings, self._open = {}, None
        if text.strip():
            self._add(text, listed=False)
        if closed:
            self._tag, self._open = "", None

    def _read_bullet(self, text: str, box: str, indent: int) -> None:
        parent = self._open if self._open and self._open.listed and indent > self._indent else None
        if (
            parent
            and not box
            and kind_of_section(_label(text)) not in _URGENT
            and not _leads_in(parent)
        ):
            parent.own_text = parent.own_text or without_bold(parent.text)
            parent.text += (" " if parent.text.rstrip("*").endswith((":", ".")) else "; ") + text
            self._claim(parent)
        else:
            self._add(text, listed=True, box=box)
            self._indent = self.items[-1].indent = indent

    def _add_code(self, lines: list[str]) -> None:
        """A short block is most likely the command that the text before it asks for."""
        code = f"`{'; '.join(lines[:_SHORT_CODE])}`"
        last = self.items[-1] if self.items else None
        if last and last.headings == self._path() and len(lines) <= _SHORT_CODE:
            last.text += f" {code}"
            self._claim(last)
        else:
            self._add(code + (" …" if lines[_SHORT_CODE:] else ""), listed=False)
            self.items[-1].is_code = len(lines) > _SHORT_CODE
        self._open = None

    def _add(self, text: str, *, listed: bool, box: str = "") -> None:
        self._open = Item(text, self._path(), self._section, listed, box)
        self.items.append(self._open)
        self._claim(self._open)

    def _claim(self, item: Item) -> None:
        item.lines += self._unclaimed
        self._unclaimed = []

    def _path(self) -> list[str]:
        return [name for name in (self._tag, *self._headings.values()) if name]


def _with_kinds(items: list[Item]) -> list[Item]:
    """A line that ends in a colon leads into the list below it, as a heading would."""
    kept: list[Item] = []
    at = 0
    while at < len(items):
        item, end = items[at], at + 1
        leads = _leads_in(item)
        if leads or (item.text.endswith(":") and not item.listed):
            while end < len(items) and _is_under(items[end], item, first=end == at + 1):
                end += 1
        members = items[at + 1 : end]
        if members and leads:
            for member in members:
                member.headings = [*member.headings, item.text.rstrip(":： ")]
            members[0].lines[:0] = item.lines
            kept += members
        elif members:
            plain = not any(one.box or one.done or _own_kind(one) for one in members)
            short = sum(len(one.text) for one in members) < _JOINED_LIST
            short |= all(one.text[0] == "`" or one.text[0].islower() for one in members)
            joined = members if plain and short else members[:1] if plain else []
            if joined:
                item.lines += [line for one in joined for line in one.lines]
            else:
                members[0].lines[:0] = item.lines
            item.text += " " + "; ".join(one.text.rstrip(".,;") for one in joined)
            item.text = item.text.replace("?;", "?").replace(", or;", ", or")
            kept += [*([item] if joined else []), *members[len(joined) :]]
        else:
            kept.append(item)
        at = end
    for item in kept:
        names = [name for name in item.headings if kind_of_section(name)]
        own = _own_kind(item)
        if own in _URGENT or (own and kind_of_section("".join(names[-1:])) not in _TELLING):
            item.label = _label(item.text)
            names.append(item.label)
        item.source = "".join(names[-1:])
        item.kind = "past" if any(map(_is_past, item.headings)) else kind_of_section(item.source)
        item.kind = FILLER if _is_unfilled(item.text) else item.kind
    return kept


def _is_unfilled(text: str) -> bool:
    """As in `root_cause:` or `fix: [empty until applied]`."""
    value = text.partition(":")[2].strip()
    empty = is_placeholder(value) or value in ('""', "null") or value[0] + value[-1] == "[]"
    return bool(_label(text)) and empty


def _is_under(item: Item, lead: Item, *, first: bool) -> bool:
    if item.headings != lead.headings or _leads_in(item):
        return False
    if lead.listed:
        return item.indent > lead.indent
    return item.listed or (first and not _is_field(item.text))


def _leads_in(item: Item) -> bool:
    text = item.text.replace("**", "").strip()
    is_title = len(text) < 50 or "next step" in text or "recommended next" in text
    return text.endswith((":", "：")) and is_title and bool(kind_of_section(text))


def _own_kind(item: Item) -> str:
    """A label is a few words: a clause that ends in a colon may hold any word."""
    label = _label(item.text).lower()
    kind, words = kind_of_section(label), len(label.replace("-", " ").split())
    if kind == "suggestion":
        return kind if label.startswith(("recommend", "follow")) else ""
    if kind in ("goal", "verdict") and item.headings[1:] and "verdict" not in label:
        return ""  # it is that of one phase or option
    limit = 2 if kind == "step" and not label.startswith("next") else 3
    return kind if words <= limit and kind not in ("past", "finished") else ""


@lru_cache(maxsize=1024)  # it is asked for every item under the heading
def _is_past(heading: str) -> bool:
    """As in "Archive", or "Milestone 3 (shipped 2026-05-27)"."""
    marked_done = _says_done(f"x {heading}") or any(tick in heading[3:] for tick in _TICKS)
    return kind_of_section(heading) == "past" or heading[:2] == "~~" or marked_done


def _label(text: str) -> str:
    start = text[:60].replace("**", "").replace("：", ": ") + " "
    label, colon, _ = start.partition(": ")
    is_words = label[:1].isalpha() and len(label) <= 46 and not any(mark in label for mark in ":.`")
    return label.strip() if colon and is_words else ""


def _says_done(text: str) -> bool:
    """The pattern is slow to compile, and most session starts can do without it."""
    return any(map(text.lower().__contains__, _DONE_WORDS)) and bool(re.search(_IS_DONE, text))


def _is_field(text: str) -> bool:
    """As in `next_action: read the query`."""
    name, colon, _ = text.partition(":")
    return bool(colon) and name.isidentifier() and name.islower() and bool(_label(text))
