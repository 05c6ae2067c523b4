"""Building the index, and saying what a repository knew already."""

import re
from dataclasses import dataclass

from gitthreads.index.full_text import with_full_text
from gitthreads.index.index import Index
from gitthreads.index.messages import Messages
from gitthreads.index.summaries import summary_of
from gitthreads.recall.commits import history_gap
from gitthreads.sources import registry
from gitthreads.sources.documents import forget_places
from gitthreads.sources.found import Found, found_in
from gitthreads.store.settings import Settings
from gitthreads.text import one_line
from gitthreads.threads.store import ThreadStore

_CANDIDATES = 50
_LONGEST_TITLE = 72


@dataclass(frozen=True)
class FirstLook:
    """`question` is one that `recall` has an answer to. `gaps` say what could not be read."""

    found: list[Found]
    question: str | None
    gaps: list[str]


def first_look(store: ThreadStore) -> FirstLook:
    forget_places(store.repository)  # it also makes the index, without which no hook reads history
    index = store.index(*registry.ALL)
    with_full_text(index, "terms", lambda _: None)
    found = found_in(index)
    if Settings(store.repository).get("sources.history") and not index.failures(registry.history):
        messages = Messages(index)
        index.query(lambda _: None, prepare=messages.prepare)
        found += [Found(registry.history.NAME, "", "commit message", messages.size)] * (
            messages.size > 1
        )
    unread = sorted(path for source in registry.FOUND for path in index.failures(source))
    gaps = [f"{path} cannot be read; `gitthreads doctor` says why" for path in unread[:3]]
    gaps += filter(None, [history_gap(store.repository)])
    return FirstLook(found, index.query(lambda _: _question(index)), gaps)


def _question(index: Index) -> str | None:
    """The title of the newest record that stands, or else of a revert that gives a reason."""
    titles = []
    for source in (registry.documents, registry.history):
        newest = "SELECT file FROM threads WHERE source = ? ORDER BY age LIMIT ?"
        for (file,) in index.rows(newest, source.NAME, _CANDIDATES):
            title = one_line(summary_of(index, file).title)
            title = re.sub(r"(?i)^\W*(?:revert\w*|(?:adr|[a-z])?\W?[0-9]+\b)\W*", "", title)
            # No character that a shell would read inside double quotes.
            title = re.sub(r'["`$\\!]', "", title).lstrip("- ")
            titles += [title] if title and index.content(file).statements[0].is_volunteered else []
    # The first that is short enough, or else the shortest.
    return min(titles, key=lambda title: max(len(title), _LONGEST_TITLE), default=None)
