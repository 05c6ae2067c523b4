"""The ids of items typed by hand, and the anchors that keep a link on its item.

An id hashes the words, and counts those that repeat them. So it passes to another item when one
is moved or deleted. A link's anchor, `ID-HEADING-START`, also hashes the heading and the first
words. Where others were alike, it adds how many had those two, and how many the same words.
"""

from collections import Counter
from functools import cached_property
from typing import NamedTuple

from gitthreads.model import short_hash
from gitthreads.text import bare_words

_START = 60


class _Item(NamedTuple):
    words: str
    heading: str

    @property
    def place(self) -> tuple[str, str]:
        return short_hash(bare_words(self.heading))[:4], short_hash(self.words[:_START])[:5]


class TypedIds:
    def __init__(self) -> None:
        self._items: dict[str, _Item] = {}
        self._copies: Counter[str] = Counter()

    def add(self, text: str, heading: str) -> str:
        """The id of the next item. It lasts through reformatting, moving and ticking."""
        words = bare_words(text)
        self._copies[words] += 1
        count = self._copies[words]
        name = "t" + short_hash(words if count == 1 else f"{words} {count}")[:6]
        self._items[name] = _Item(words, heading)
        return name

    def anchor(self, name: str) -> str | None:
        if not (item := self._items.get(name)):
            return None
        counts = [str(len(self._at[item.place])), str(self._copies[item.words])]
        return "-".join([name, *item.place, *(counts if counts != ["1", "1"] else ())])

    def current(self, name: str, anchors: str) -> str:
        """The id that a link's item has today. Empty if another item may have taken its id."""
        anchor = next((one for one in anchors.split() if one.startswith(f"{name}-")), "")
        if not name.startswith("t") or anchor.count("-") < 2:
            return name
        _, heading, start, neighbours, copies, *_ = [*anchor.split("-"), "1", "1"]
        there = self._at.get((heading, start), [])
        if name in there:
            return name
        if len(there) == 1 and neighbours == "1":
            return there[0]
        # It was moved, or its heading was renamed. Among copies, there is no telling which it is.
        item = self._items.get(name)
        return "" if item and (copies != "1" or self._copies[item.words] > 1) else name

    @cached_property
    def _at(self) -> dict[tuple[str, str], list[str]]:
        """Asked only once all the items are added."""
        found: dict[tuple[str, str], list[str]] = {}
        for name, item in self._items.items():
            found.setdefault(item.place, []).append(name)
        return found
