"""The one limit on the size of a reply. Clients refuse a result that is much longer."""

import json
from collections import Counter
from typing import Any

from gitthreads.text import plural

MOST_CHARACTERS = 40_000
_SHORTEST_TEXT = 600
_FEWEST_ITEMS = 2  # a first and a last line


def size_of(value: object) -> int:
    return len(json.dumps(value, ensure_ascii=False, indent=2))


def capped(reply: dict[str, Any]) -> dict[str, Any]:
    """Shorten the longest texts, then the longest lists, and say so in `remarks`."""
    result, characters, items = reply, MOST_CHARACTERS, 1000
    while size_of(result) > MOST_CHARACTERS and characters > 1:
        if characters > _SHORTEST_TEXT or items == _FEWEST_ITEMS:
            characters = characters * 3 // 4
        else:
            items = max(_FEWEST_ITEMS, items * 3 // 4)
        result = _Cut(characters, items).of_reply(reply)
    return result


def shortened(text: str, characters: int) -> str:
    if len(text) <= characters:
        return text
    return f"{text[:characters]}… [{len(text) - characters:,} more characters]"


class _Cut:
    def __init__(self, characters: int, items: int) -> None:
        self._characters = characters
        self._items = items
        self._texts = 0
        self._dropped: Counter[str] = Counter()

    def of_reply(self, reply: dict[str, Any]) -> dict[str, Any]:
        result: dict[str, Any] = self._of(reply, "")
        if dropped := self._dropped[next(iter(reply))]:  # a tool's own list comes first
            if "omitted" in result:
                result["omitted"] += dropped
            if "more" in result:
                result["more"] = True
        losses = [f"the last {count} of `{name}`" for name, count in self._dropped.items()]
        losses += [f"the end of {plural(self._texts, 'long text')}"] if self._texts else []
        remark = (
            f"this reply was too long, and leaves out {' and '.join(losses)}; "
            "ask for less at once, or read a thread in pages with `read_thread` and `whole`"
        )
        return result | {"remarks": [*result.get("remarks", ()), remark]}

    def _of(self, value: Any, name: str) -> Any:
        if isinstance(value, dict):
            return {key: self._of(inner, key) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            if len(value) > self._items:
                self._dropped[name] += len(value) - self._items
            return [self._of(inner, name) for inner in value[: self._items]]
        if isinstance(value, str) and len(value) > self._characters:
            self._texts += 1
            return shortened(value, self._characters)
        return value
