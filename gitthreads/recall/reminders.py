"""The threads that a prompt, or the title of a new thread, is plainly about.

This runs before every prompt, so it loads the model only to read a file that has changed.
"""

from __future__ import annotations

import os
from itertools import islice

from gitthreads.errors import GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.recall.index.database import Database, as_it_stands, has_index, with_database
from gitthreads.recall.index.sources import with_paused_work
from gitthreads.recall.index.tables import Index
from gitthreads.recall.index.words import fold
from gitthreads.recall.ranking.evidence import Evidence
from gitthreads.recall.ranking.question import QuestionTerms
from gitthreads.recall.ranking.rank import Ranking
from gitthreads.recall.ranking.reading import Reading
from gitthreads.store.cache.share import Share
from gitthreads.store.scan import Scan, thread_paths
from gitthreads.text import one_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.recall.index.record import Line

_PROMPT_END_CHARACTERS = 1000
_PROMPT_TERMS = 60
_EFFORT = 2000
_CANDIDATES = 5
_BY_PHRASE = 2
_THREAD_CHARACTERS = 12_000
_NAMED = 3
_CITING_STRENGTH = 0.6
# Work that cannot be kept, because the index is held or read-only, deserves less time.
_UNSAVED_SECONDS = 0.1
# `open` has no time to look at every file of a store with a larger index, or more threads.
_SMALL_INDEX_BYTES = 3 << 20
_SMALL_STORE_THREADS = 500


class Reminder:
    """A thread, with the `lines` to quote from it, the most useful first."""

    def __init__(self, reading: Reading, path: str, superseded_by: str | None) -> None:
        self.superseded_by = superseded_by
        self.id, self.title, self.path = reading.id, reading.title, path
        self.status, self.date = reading.status, reading.date
        matches = reading.matches(2)
        others = reading.others(matches)
        constraints = [line for line in others if line[0] and line[1] == "constraint"]
        lines = [*matches[:1], *constraints, *others[:1], *matches[1:], *others]
        self.lines: list[Line] = list(dict.fromkeys(lines)) or reading.opening()
        self.dispute = reading.dispute
        self._reading = reading

    def excerpt(self, line: Line, length: int) -> str:
        """The part of the line that bears on the prompt, in at most `length` characters."""
        text = one_line(line[3])
        if len(text) <= length:
            return text
        from gitthreads.recall.snippet import excerpt

        return excerpt(text, self._reading.patterns(), length - 2)


def reminders(
    repository: Repository,
    prompt: str,
    stamps: dict[str, int],
    share: Share,
    title: str = "",
    citing: set[str] | None = None,
) -> tuple[list[Reminder], set[str]]:
    """At most three threads, and the paths that there was no time to read. It never waits.

    A thread with this very `title` needs no other evidence. Those `citing` a file that the prompt
    names need less.
    """

    stamps = with_paused_work(repository, stamps)

    def find(database: Database) -> tuple[list[Reminder], set[str]]:
        if not database.is_saved:
            share.shorten(_UNSAVED_SECONDS)
        index = Index(database, repository, stamps, share, hurried=True)
        return _plainly_about(index, prompt, title, citing), index.unread

    if not stamps and not has_index(repository):
        return [], set()
    return with_database(repository, find, wait=False)


def same_topic(repository: Repository, title: str) -> list[str]:
    """A remark for each thread that is on the topic of one about to be opened."""
    try:
        saved = as_it_stands(
            repository,
            lambda database: _plainly_about(Index(database, repository, None), title, title),
            over_bytes=_SMALL_INDEX_BYTES,
        )
        if saved:
            found = [each for each in saved[0] if os.path.exists(repository.path(each.path))]
        elif len(thread_paths(repository)) <= _SMALL_STORE_THREADS:
            found, _ = reminders(repository, title, Scan(repository).stamps, Share(0.5), title)
        else:
            return []
    except GitthreadsError:  # a remark is not worth failing for
        return []
    return [
        f"{one_line(each.id)} ({each.status}) may be on the same topic: {one_line(each.title, 80)}"
        for each in found
    ]


def _plainly_about(
    index: Index, text: str, title: str, citing: set[str] | None = None
) -> list[Reminder]:
    if len(text) > 2 * _PROMPT_END_CHARACTERS:  # people ask before or after what they paste
        text = f"{text[:_PROMPT_END_CHARACTERS]}\n{text[-_PROMPT_END_CHARACTERS:]}"
    ranking = Ranking(index, QuestionTerms(text, _PROMPT_TERMS), _EFFORT)
    evidence = Evidence(ranking, text)
    if not evidence and not title:
        return []
    near = ranking.best(_CANDIDATES) + ranking.best_by_phrase(evidence.topical_pairs, _BY_PHRASE)
    if citing:
        from gitthreads.recall.ranking.cited import with_citing_lifted

        near = with_citing_lifted(index, list(dict.fromkeys(near)), citing)[: len(near) + _NAMED]

    def needed(reading: Reading) -> float:
        return _CITING_STRENGTH if citing and index.path(reading.key) in citing else 1

    readings = (Reading(ranking, key, _THREAD_CHARACTERS) for key in dict(near))
    strong = (
        reading
        for reading in readings
        if evidence.is_strong(reading, needed(reading)) or _has_title(reading, title)
    )
    if not (named := list(islice(strong, _NAMED))):
        return []
    from gitthreads.store.successors import Successors

    successors = Successors(index.supersedes())
    found = [Reminder(r, index.path(r.key), successors.of(r.id, r.created)) for r in named]
    others = ({other.id for other in found if other is not each} for each in found)
    current = [
        each for each, ids in zip(found, others, strict=True) if each.superseded_by not in ids
    ]
    return current or found


def _has_title(reading: Reading, title: str) -> bool:
    return bool(title) and fold(reading.title).split() == fold(title).split()
