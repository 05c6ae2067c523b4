"""Each thread's page name, and which threads mention which."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from gitthreads.formats.references import reference_key
from gitthreads.formats.remainder import texts_of
from gitthreads.model import Summary, Thread, short_hash
from gitthreads.secrets import mask

FOLDER = "threads"
MENTION = re.compile(
    r"\[\[[^\[\]\n]{1,200}\]\]|\bKT-[0-9]+\b|(?<![\w./:@%-])[\w./%-]{1,300}\.(?:md|json)\b"
)
_CLUES = ("[[", "KT-", ".md", ".json")


class SiteLinks:
    def __init__(self, threads: Sequence[Thread]) -> None:
        slugs = {thread.path: _slug(thread.id) for thread in threads}
        uses = Counter(slug.lower() for slug in slugs.values())
        self._pages: dict[str, str] = {}
        for thread in threads:
            slug = slugs[thread.path]
            is_own = slug == thread.id and uses[slug.lower()] == 1
            name = slug if is_own else f"{slug or 'thread'}-{short_hash(thread.path)}"
            self._pages[thread.path] = f"{FOLDER}/{name}.html"
        self._by_path = {thread.path: thread for thread in threads}
        self._by_id = {reference_key(thread.id): thread for thread in threads}
        self.mentioned_by: dict[str, list[Thread]] = defaultdict(list)
        for thread in threads:
            for path in self._mentioned_in(thread):
                self.mentioned_by[path].append(thread)

    def page(self, thread: Thread) -> str:
        """Counted from the top of the site."""
        return self._pages[thread.path]

    def find(self, name: str, source: Summary) -> Thread | None:
        """The other thread that `[[id]]`, `KT-7` or a file's path means in `source`."""
        if name.startswith("[[") or re.fullmatch("KT-[0-9]+", name):
            found = self._by_id.get(reference_key(name))
        else:
            path = unquote(name.partition("#")[0])
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(source.path), path))
            found = self._by_path.get(beside) or self._by_path.get(path.removeprefix("/"))
        return None if found is source else found

    def _mentioned_in(self, thread: Thread) -> set[str]:
        text = "\n".join([*texts_of(thread), *(entry.content for entry in thread.entries)])
        names = {*mentions(text), *thread.references}
        return {found.path for name in names if (found := self.find(name, thread))}


def mentions(text: str) -> list[str]:
    return MENTION.findall(text) if any(clue in text for clue in _CLUES) else []


def entry_anchors(thread: Thread) -> dict[int, str]:
    """By entry number. An anchor holds the id, which a merge does not change."""
    seen: Counter[str] = Counter()
    anchors = {}
    for entry in thread.entries:
        seen[entry.id] += 1
        anchors[entry.number] = entry.id + (f"-{seen[entry.id]}" if seen[entry.id] > 1 else "")
    return anchors


def _slug(name: str) -> str:
    return "-".join(re.findall("[A-Za-z0-9]+", mask(name)))[:100]
