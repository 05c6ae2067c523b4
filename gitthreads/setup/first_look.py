"""Building the index, and saying what a repository knew already."""

import re
from dataclasses import dataclass

from gitthreads.index.full_text import with_full_text
from gitthreads.index.index import Index
from gitthreads.index.messages import Messages
from gitthreads.index.summaries import summary_of
from gitthreads.recall.commits import history_gap
from gitthreads.secrets import mask
from gitthreads.sources import registry
from gitthreads.sources.documents import forget_places
from gitthreads.sources.found import Found, found_in
from gitthreads.store.settings import Settings
from gitthreads.threads.store import ThreadStore

_CANDIDATES = 50
_TOPIC_WORDS = 8
_QUESTIONS = {"decision": "why {}?", "dead-end": "why not {}?"}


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
    """On the newest record that stands, or else the newest revert that gives a reason."""
    for source in (registry.documents, registry.history):
        newest = "SELECT file FROM threads WHERE source = ? ORDER BY age LIMIT ?"
        for (file,) in index.rows(newest, source.NAME, _CANDIDATES):
            first, title = index.content(file).statements[0], mask(summary_of(index, file).title)
            topic = re.sub(r"(?i)^\W*(?:revert\w*|(?:adr|[a-z])?\W?[0-9]+\b)", "", title)
            # No character that a shell would read inside double quotes.
            words = re.findall(r"\w(?:[\w./+-]*\w)?", topic)[:_TOPIC_WORDS]
            if first.is_volunteered and words:
                about = " ".join([words[0].lower() if words[0].istitle() else words[0], *words[1:]])
                return _QUESTIONS.get(first.kind, "what do we know about {}?").format(about)
    return None
