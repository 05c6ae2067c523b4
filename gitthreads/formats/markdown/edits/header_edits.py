"""Changing the title and removing tags, wherever a markdown thread keeps them."""

from __future__ import annotations

from collections.abc import Collection

from gitthreads.formats.fields import read_tags
from gitthreads.formats.markdown.head.front_matter import scalar
from gitthreads.formats.markdown.layout import Layout
from gitthreads.formats.markdown.lines import Lines


def with_title_in_place(layout: Layout, old: str, new: str) -> bytes:
    """The title changed in the heading and the front matter, where they have it."""
    lines, heading = Lines(layout.source), layout.title_heading
    if layout.front and layout.front.text_of("title"):
        layout.front.set(lines, "title", new)
    old = " ".join(old.split()) if "\n" in old else old
    if heading and heading.text.removesuffix(old).strip().lower() in ("", "thread:"):
        before, found, after = layout.lines[heading.at].rpartition(old)
        if found:
            lines.replace(heading.at, heading.at + 1, [before + new + after])
    return lines.encode()


def with_title_in_front_matter(layout: Layout, title: str) -> bytes:
    lines = Lines(layout.source)
    if layout.front:
        layout.front.set(lines, "title", title)
    else:
        lines.insert(0, ["---", f"title: {scalar(title)}", "---"])
    return lines.encode()


def without_tags(layout: Layout, tags: Collection[str]) -> bytes:
    lines = Lines(layout.source)
    if layout.front:
        layout.front.remove_tags(lines, tags)
    if place := layout.labels.get("tags"):
        written = read_tags(place.value.strip("[]"))
        kept = [tag for tag in written if tag.strip("`") not in tags]
        if kept != written:
            value = f"[{', '.join(kept)}]" if place.value[0] == "[" else ", ".join(kept) or "none"
            line = layout.lines[place.at]
            lines.replace(place.at, place.at + 1, [line[: place.start] + value + line[place.end :]])
    return lines.encode()
