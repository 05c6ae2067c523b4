"""Merging KT threads, by splicing into one side's text."""

import re

from gitthreads.branches.merge.merged_state import MergedState
from gitthreads.branches.merge.three_way import Chooser, changed, merge_order, numbered
from gitthreads.formats.json.kt import KtDocument
from gitthreads.formats.json.splice import Container, JsonItem
from gitthreads.model import Status

_ABSENT = object()


def merge_kt(
    base: KtDocument | None,
    ours: KtDocument,
    theirs: KtDocument,
    state: MergedState,
    chooser: Chooser,
) -> bytes:
    versions = (base.values if base else {}, ours.values, theirs.values)
    derived = _derived_values(base, ours, theirs, state)
    reformatted = base and _layout(base) == _layout(ours) != _layout(theirs)
    template, other = (theirs, ours) if reformatted else (ours, theirs)
    text = template.source.text
    previous = None
    for key in merge_order(*map(list, versions), keep={*ours.values, *theirs.values}):
        if key == "entries":
            text = _with_entries(text, template, other, state)
            previous = key
            continue
        values = (version.get(key, _ABSENT) for version in versions)
        value = derived[key] if key in derived else chooser.value(f'"{key}"', *values)
        if value != template.values.get(key, _ABSENT):
            top = Container(text)
            item = top.find(key)
            text = (
                top.remove(item)
                if item and value is _ABSENT
                else top.set(key, value, after=previous)
            )
        previous = previous if value is _ABSENT else key
    # Half of a surrogate pair can only be written as JSON's escape.
    return template.source.encode(text.encode("utf-8", "backslashreplace").decode(), other.source)


def _derived_values(
    base: KtDocument | None, ours: KtDocument, theirs: KtDocument, state: MergedState
) -> dict[str, object]:
    """The values that follow from the merged state."""
    fields = state.wait_fields()
    derived = {name: _ABSENT if value is None else value for name, value in fields.items()}
    closing_side = ours if state.closing_side is ours.thread else theirs
    resolved = state.status == Status.RESOLVED
    written = [side and side.values.get("status") for side in (base, ours, theirs)]
    matching = [
        side.values.get("status") for side in (ours, theirs) if side.thread.status == state.status
    ]
    if not matching:
        derived["status"] = "closed" if resolved else "open"
    else:
        status = changed(*written) if changed(*written) in matching else matching[0]
        derived["status"] = _ABSENT if status is None else status
    if resolved or not (ours.thread.active and theirs.thread.active):
        derived["closed"] = closing_side.values.get("closed", _ABSENT) if resolved else _ABSENT
    if resolved and state.resolution and closing_side.thread.resolution != state.resolution.content:
        derived["closed"] = state.resolution.timestamp
    tagged = [side for side in (ours, theirs) if list(side.thread.tags) == state.tags]
    derived["tags"] = tagged[0].values.get("tags", _ABSENT) if tagged else state.tags
    return derived


def _layout(document: KtDocument) -> tuple[object, ...]:
    source = document.source
    indent = re.search(r"[\r\n]([ \t]*)\"", source.text)
    return source.encoding, source.bom, source.newline, indent and indent[1]


def _with_entries(text: str, template: KtDocument, other: KtDocument, state: MergedState) -> str:
    """Each entry keeps its own text, so nothing that this code does not know of is lost."""
    if state.entry_keys == numbered(template.thread.entries):
        return text
    if Container(text).child("entries") is None:
        text = Container(text).set("entries", [])
    listed = Container(text).child("entries")
    assert listed is not None
    items: dict[object, tuple[Container, JsonItem]] = {}
    for side, source in (
        (other, Container(other.source.text).child("entries")),
        (template, listed),
    ):
        if source:
            keys = numbered(side.thread.entries)
            items |= {key: (source, item) for key, item in zip(keys, source.items, strict=True)}
    return listed.replace_items([items[key] for key in state.entry_keys])
