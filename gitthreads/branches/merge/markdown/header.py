"""Merging a markdown thread's front matter, and the status, date and tags under its title."""

from collections.abc import Hashable, Sequence

from gitthreads import times
from gitthreads.branches.merge.merged_state import MergedState
from gitthreads.branches.merge.three_way import Chooser, changed, disagree, merge_order, numbered
from gitthreads.formats.encoding import Source
from gitthreads.formats.fields import read_tags
from gitthreads.formats.lines import Lines
from gitthreads.formats.markdown.document import MarkdownDocument
from gitthreads.formats.markdown.front_matter import flow_list
from gitthreads.formats.markdown.header import (
    LabelledValue,
    known_status,
    with_date,
    with_status,
)
from gitthreads.formats.markdown.id_comments import comment_in, with_comment, with_uids
from gitthreads.formats.markdown.layout import UPDATED, front_keys
from gitthreads.model import Status

Versions = Sequence[MarkdownDocument | None]


class HeaderMerger:
    """Writes the merged values into all three versions, so that those lines cannot conflict."""

    def __init__(self, versions: Versions, state: MergedState, chooser: Chooser) -> None:
        self._versions = versions
        self._state = state
        self._chooser = chooser
        self._fields = state.wait_fields()
        activity = {side.thread.last_activity for side in versions[1:] if side}
        self._dates = sorted(filter(None, activity), key=lambda text: (times.instant(text), text))
        self._status = self._merge_status([_typed_status(version) for version in versions])
        self._comment = max(comment_in(side) for side in versions[1:] if side)
        self._tags = _merge_typed_tags(versions)

    def body_lines(self, document: MarkdownDocument) -> list[str]:
        labels = document.labels
        updated = next((labels[label] for label in UPDATED if label in labels), None)
        changes: list[tuple[LabelledValue | None, str | None]] = [
            (document.status_place, self._status),
            (updated, self._later(updated.value) if updated else None),
            (labels.get("tags"), self._tags),
        ]
        lines = with_comment(document, self._comment)
        # From the right, since they may share a line.
        for place, value in sorted(changes, key=lambda pair: -pair[0].start if pair[0] else 0):
            if place and value is not None and value != place.value:
                lines[place.at] = place.set_in(lines[place.at], value)
        uids = self._state.uids
        return lines if list(document.thread.uids) == uids else with_uids(document, lines, uids)

    def front_matter(self) -> list[str]:
        """The merged block with its delimiters. A key's value is never merged line by line."""
        written = [_front_status(version) for version in self._versions]
        status = self._merge_status(written)
        blocks = [self._front_lines(version, status) for version in self._versions]
        if not disagree(*blocks):
            return changed(*blocks)
        base, ours, theirs = members = [_members(block[1:-1]) for block in blocks]
        merged = []
        for key in merge_order(*map(list, members), keep={*ours, *theirs}):
            values = [member.get(key, []) for member in (base, ours, theirs)]
            name = key[0] if isinstance(key, tuple) else key
            if name == "tags" and disagree(*values):
                merged += self._tag_lines(values[1], values[2])
            else:
                merged += self._chooser.value(f"`{name}` in the front matter", *values)
        template = blocks[1] or blocks[2]
        return [template[0], *merged, template[-1]] if merged else []

    def _front_lines(self, document: MarkdownDocument | None, status: str | None) -> list[str]:
        if document is None or (front := document.front) is None:
            return []
        values = dict(self._fields) if document.thread.wait else {}
        if status is not None and _front_status(document) is not None:
            values["status"] = status
        for key in front_keys(UPDATED):
            if date := front.text_of(key):
                values[key] = self._later(date)
                break
        block = with_comment(document, self._comment)[: front.end]
        lines = Lines(Source("".join(f"{line}\n" for line in block)))
        for name, value in values.items():
            if value != front.values.get(name):
                front.set(lines, name, value)
        return lines.text().split("\n")[front.start : -1]

    def _tag_lines(self, ours: list[str], theirs: list[str]) -> list[str]:
        fronts = [version.front if version else None for version in self._versions]
        tags = merge_order(*(read_tags(front and front.values.get("tags")) for front in fronts))
        if not tags:
            return []
        key, *items = ours or theirs
        if items and items[0].lstrip().startswith("- "):
            dash = items[0][: items[0].index("-") + 2]
            return [key, *(dash + flow_list([tag])[1:-1] for tag in tags)]
        return [f"{key.partition(':')[0]}: {flow_list(tags)}"]

    def _merge_status(self, written: list[str | None]) -> str | None:
        """The merged status, with whatever prose someone typed beside it."""
        status = self._state.status
        if len(set(written)) == 1:
            return None
        comments = [_status_comment(text) for text in written]
        comment = self._chooser.value("the status", *comments)
        typed = [changed(*written), *written[1:]]
        texts = [text for text in typed if text is not None and _status_comment(text) == comment]
        matching = (text for text in texts if (known_status(text) or Status.OPEN) == status)
        return next(matching, with_status(texts[0], status) if texts else None)

    def _later(self, written: str) -> str:
        for date in self._dates if times.locate_date(written) else ():
            written = with_date(written, date)
        return written


def _typed_status(document: MarkdownDocument | None) -> str | None:
    return document.status_place.value if document and document.status_place else None


def _front_status(document: MarkdownDocument | None) -> str | None:
    value = document.front.values.get("status", ()) if document and document.front else ()
    return (value or "") if isinstance(value, str | None) else None


def _status_comment(status: str | None) -> str:
    """The free text after the status word."""
    return with_status(status or "", Status.OPEN).partition("; was ")[2]


def _merge_typed_tags(versions: Versions) -> str | None:
    places = [version.labels.get("tags") if version else None for version in versions]
    typed = [place.value if place else "" for place in places]
    if not disagree(*typed):
        return None
    tags = ", ".join(merge_order(*(read_tags(text.strip("[]")) for text in typed)))
    return f"[{tags}]" if typed[1].startswith("[") else tags


def _members(lines: list[str]) -> dict[Hashable, list[str]]:
    """The lines of each top-level key, and each comment between them."""
    texts = (line for line in lines if line.strip() and not line.lstrip().startswith("#"))
    first = next(texts, "")
    indent = len(first) - len(first.lstrip())
    names: list[str] = []
    groups: list[list[str]] = []
    for line in lines:
        if line[:1] == "#" or not groups or line[indent : indent + 1] not in " \t-]}":
            is_key = line[:1] != "#"
            names.append(line.partition(":")[0].strip(" \"'").lower() if is_key else line)
            groups.append([])
        groups[-1].append(line)
    return dict(zip(numbered(names), groups, strict=True))
