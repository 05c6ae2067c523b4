"""Finding the entry that a link names, even after its text was reformatted or redacted.

A link holds an id, which hashes the entry's exact text. So the linking entry also keeps an anchor,
`ID-HEAD-WORDS`: a hash of the target's time, author and type, and one of its words. Where several
entries have that head, `-2of3` adds which of them it was.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from gitthreads.formats.markdown.formatters import earlier_spellings, unformatted
from gitthreads.model import Entry, short_hash
from gitthreads.text import bare_words

# A thread's entries in each earlier version of its file, newest first.
History = Callable[[], Iterable[Sequence[Entry]]]

# The attribute in which a rewritten entry keeps the ids that it had.
FORMER_IDS = "was"
_SPELLINGS_TRIED = 20_000


def linked(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    """One thread's entries, made able to follow their links with `Entry.targets`."""
    links = Links(tuple(entries))
    for entry in links.entries:
        if entry.attributes:
            vars(entry)["_follow"] = links.current_id
    return tuple(links.entries)


def look_back(entries: Iterable[Entry], history: History) -> None:
    """Let the links that have no anchor, as release 0.1.0 wrote them, search earlier versions."""
    if linking := next((entry for entry in entries if entry.attributes), None):
        links_of(linking).history = history


def links_of(entry: Entry) -> Links:
    """The links of the thread that an entry with attributes was read from."""
    links: Links = vars(entry)["_follow"].__self__
    return links


def anchors_for(attributes: Mapping[str, object], entries: Sequence[Entry]) -> str:
    """The anchors of a new entry: one for each of `entries` that its attributes name."""
    named = {word for value in attributes.values() for word in str(value).split()}
    targets = (entry for entry in entries if named and entry.id in named)
    return " ".join(dict.fromkeys(_anchor(target, entries) for target in targets))


def take_anchors(attributes: dict[str, object]) -> str:
    """Remove and return the anchors among the attributes that a file holds."""
    anchors = attributes.get("anchors")
    return str(attributes.pop("anchors")) if anchors and isinstance(anchors, str) else ""


def without_layout(entry: Entry) -> tuple[object, ...]:
    """What stays the same when a formatter rewrites the entry."""
    return _head(entry), *map(unformatted, _texts(entry))


class Links:
    """The entries of one thread, by every id that they have had."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.history: History | None = None
        self._versions: list[Sequence[Entry]] = []
        self._earlier_ids: dict[str, dict[str, Entry]] = {}

    def current_id(self, source: Entry, name: str) -> str:
        target = self.find(name, source)
        return target.id if target else name

    def find(self, name: str, source: Entry | None = None) -> Entry | None:
        """The entry that has or had this id. `source` is the entry that names it."""
        if name in self._by_id:
            return self._by_id[name]
        if name[:1] in ("t", "q"):  # an item typed by hand, which is no entry
            return None
        for anchor in source.anchors.split() if source else ():
            if source and anchor.startswith(f"{name}-") and anchor.count("-") > 1:
                return self._at_anchor(anchor, source)
        attributes = source.attributes.items() if source else ()
        link = next((key for key, value in attributes if name in str(value)), "")
        if link == "reopens" and source in self.entries:
            earlier = self.entries[: self.entries.index(source)]
            if len(closes := [entry for entry in earlier if entry.type == "resolution"]) == 1:
                return closes[0]
        return self._by_earlier_spelling(link).get(name) or self._in_history(name, link)

    @cached_property
    def _by_id(self) -> dict[str, Entry]:
        former = {
            name: entry
            for entry in self.entries
            for name in str(entry.attributes.get(FORMER_IDS, "")).split()
        }
        return former | {entry.id: entry for entry in self.entries}

    @cached_property
    def _by_head(self) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for entry in self.entries:
            found.setdefault(_head_hash(entry), []).append(entry)
        return found

    def _at_anchor(self, anchor: str, source: Entry | None) -> Entry | None:
        _, head, words, place, *_ = [*anchor.split("-"), "1of1"]
        alike = self._by_head.get(head, [])
        if source and source in self.entries:  # what came later was not counted
            earlier = set(self.entries[: self.entries.index(source)])
            alike = [entry for entry in alike if entry in earlier]
        same_words = [entry for entry in alike if _words_hash(entry) == words]
        if len(same_words) == 1:
            return same_words[0]
        # The words changed. Its place still tells, unless one of those entries is gone.
        places = {f"{at}of{len(alike)}": entry for at, entry in enumerate(alike, 1)}
        return places.get(place)

    def _possible_targets(self, link: str) -> list[Entry]:
        if link == "acks":
            return [entry for entry in self.entries if "to" in entry.attributes]
        wanted = {"answers": "question", "reopens": "resolution"}.get(link)
        return [entry for entry in self.entries if wanted in (None, entry.type)]

    def _in_history(self, name: str, link: str) -> Entry | None:
        if self.history and self._possible_targets(link):
            self._versions, self.history = list(self.history()), None
        for entries in self._versions:
            if target := next((entry for entry in entries if entry.id == name), None):
                return self._at_anchor(_anchor(target, entries), None)
        return None

    def _by_earlier_spelling(self, link: str) -> dict[str, Entry]:
        """For links with no anchor: the ids that each entry may have had before a formatter."""
        if link not in self._earlier_ids:
            targets = self._possible_targets(link)
            share = min(512, max(8, _SPELLINGS_TRIED // max(1, len(targets))))
            self._earlier_ids[link] = {
                replace(entry, content=content).id: entry
                for entry in targets
                for content in islice(earlier_spellings(entry.content), share)
            }
        return self._earlier_ids[link]


def _anchor(target: Entry, entries: Sequence[Entry]) -> str:
    alike = [entry for entry in entries if _head(entry) == _head(target)]
    place = f"-{alike.index(target) + 1}of{len(alike)}" if len(alike) > 1 else ""
    return f"{target.id}-{_head_hash(target)}-{_words_hash(target)}{place}"


def _head(entry: Entry) -> tuple[str | None, str, str]:
    return entry.timestamp, bare_words(entry.author), entry.type


def _texts(entry: Entry) -> list[str]:
    return [entry.content, *(f"{key} {value}" for key, value in sorted(entry.attributes.items()))]


def _head_hash(entry: Entry) -> str:
    return short_hash(" ".join(map(str, _head(entry))))[:5]


def _words_hash(entry: Entry) -> str:
    return short_hash(bare_words("\n".join(_texts(entry))))[:4]
