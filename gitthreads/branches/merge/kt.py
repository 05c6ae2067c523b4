"""Merging KT threads, by splicing into one side's text."""

from __future__ import annotations

import re

from gitthreads.branches.merge.merged_state import Outcome
from gitthreads.branches.merge.three_way import Chooser, changed, merge_order, numbered
from gitthreads.formats.json.kt import KtDocument
from gitthreads.formats.json.splice import Container, Item
from gitthreads.model import Status

_ABSENT = object()


def merge_kt(
    base: KtDocument | None,
    ours: KtDocument,
    theirs: KtDocument,
    outcome: Outcome,
    chooser: Chooser,
) -> bytes:
    versions = (base.values if base else {}, ours.values, theirs.values)
    settled = _settled(base, ours, theirs, outcome)
    reformatted = base and _layout(base) == _layout(ours) != _layout(theirs)
    frame, other = (theirs, ours) if reformatted else (ours, theirs)
    text = frame.source.text
    previous = None
    for key in merge_order(*map(list, versions), keep={*ours.values, *theirs.values}):
        if key == "entries":
            text = _with_entries(text, frame, other, outcome)
            previous = key
            continue
        values = (version.get(key, _ABSENT) for version in versions)
        value = settled[key] if key in settled else chooser.value(f'"{key}"', *values)
        if value != frame.values.get(key, _ABSENT):
            top = Container(text)
            item = top.find(key)
            text = (
                top.remove(item)
                if item and value is _ABSENT
                else top.set(key, value, after=previous)
            )
        previous = previous if value is _ABSENT else key
    # Half of a surrogate pair can only be written as JSON's escape.
    return frame.source.encode(text.encode("utf-8", "backslashreplace").decode())


def _settled(
    base: KtDocument | None, ours: KtDocument, theirs: KtDocument, outcome: Outcome
) -> dict[str, object]:
    """The values that follow from the outcome."""
    fields = outcome.wait_fields()
    settled = {name: _ABSENT if value is None else value for name, value in fields.items()}
    closer = ours if outcome.closer is ours.thread else theirs
    resolved = outcome.status == Status.RESOLVED
    written = [side and side.values.get("status") for side in (base, ours, theirs)]
    fitting = [side.values.get("status") for side in (ours, theirs) if _says(side, outcome.status)]
    if not fitting:
        settled["status"] = "closed" if resolved else "open"
    else:
        status = changed(*written) if changed(*written) in fitting else fitting[0]
        settled["status"] = _ABSENT if status is None else status
    if resolved or not (ours.thread.active and theirs.thread.active):
        settled["closed"] = closer.values.get("closed", _ABSENT) if resolved else _ABSENT
    if resolved and outcome.resolution and closer.thread.resolution != outcome.resolution.content:
        settled["closed"] = outcome.resolution.timestamp
    tagged = [side for side in (ours, theirs) if list(side.thread.tags) == outcome.tags]
    settled["tags"] = tagged[0].values.get("tags", _ABSENT) if tagged else outcome.tags
    return settled


def _says(side: KtDocument, status: Status) -> bool:
    return side.thread.status == status


def _layout(document: KtDocument) -> tuple[object, ...]:
    source = document.source
    indent = re.search(r"[\r\n]([ \t]*)\"", source.text)
    return source.encoding, source.bom, source.newline, indent and indent[1]


def _with_entries(text: str, frame: KtDocument, other: KtDocument, outcome: Outcome) -> str:
    """Each entry keeps its own text, so nothing that this code does not know of is lost."""
    if outcome.entry_keys == numbered(frame.thread.entries):
        return text
    if Container(text).child("entries") is None:
        text = Container(text).set("entries", [])
    listed = Container(text).child("entries")
    assert listed is not None
    items: dict[object, tuple[Container, Item]] = {}
    for side, source in ((other, Container(other.source.text).child("entries")), (frame, listed)):
        if source:
            keys = numbered(side.thread.entries)
            items |= {key: (source, item) for key, item in zip(keys, source.items, strict=True)}
    return listed.replace_items([items[key] for key in outcome.entry_keys])
