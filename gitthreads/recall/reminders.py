"""The threads that a prompt, or the title of a new thread, is plainly about."""

import os
from itertools import islice

from gitthreads.errors import GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.index.full_text import FullText, with_full_text
from gitthreads.index.index import Index
from gitthreads.index.time_limit import TimeLimit
from gitthreads.index.words import fold
from gitthreads.knowledge.statement import Statement
from gitthreads.recall.ranking.cited import with_citing_lifted
from gitthreads.recall.ranking.evidence import Evidence
from gitthreads.recall.ranking.question import QuestionTerms
from gitthreads.recall.ranking.rank import Ranking
from gitthreads.recall.ranking.reading import Reading
from gitthreads.recall.snippet import excerpt
from gitthreads.sources.work_tree import IN_WORK_TREE
from gitthreads.store.scan import thread_paths
from gitthreads.text import one_line

_PROMPT_END_CHARACTERS = 1000
_PROMPT_TERMS = 60
_EFFORT = 2000
_CANDIDATES = 5
_BY_PHRASE = 2
_THREAD_CHARACTERS = 12_000
_NAMED = 3
_CITING_STRENGTH = 0.6
# `open` does not wait for the index of a larger store to be filled.
_SMALL_STORE_THREADS = 500
_OPEN_SECONDS = 0.5


class Reminder:
    """A thread, with the `lines` to quote from it, the most useful first."""

    def __init__(self, reading: Reading, evidence: Evidence) -> None:
        self.thread = reading.thread
        self.status: str = "" if self.thread.origin else self.thread.fields["status"]
        self.date: str | None = self.thread.fields["updated"] or self.thread.fields["created"]
        matches = [line for line in reading.matches(2) if not line.retired]
        others = reading.others(matches)
        constraints = [line for line in others if line.entry and line.kind == "constraint"]
        answering = evidence.answering(reading, matches[:1])[:1]
        lines = [*matches[:1], *answering, *constraints, *others[:1], *matches[1:], *others]
        self.lines = list({(one.id, one.text): one for one in lines}.values()) or reading.opening()
        self._reading = reading

    def excerpt(self, line: Statement, length: int) -> str:
        """The part of the line that bears on the prompt, in at most `length` characters."""
        text = one_line(line.text)
        return text if len(text) <= length else excerpt(text, self._reading.patterns(), length - 2)


def reminders(
    index: Index, prompt: str, limit: TimeLimit, title: str = "", citing: set[str] | None = None
) -> tuple[list[Reminder], int]:
    """At most three threads, and how many there was no time to read.

    A thread with this very `title` needs no other evidence. Those `citing` a file that the prompt
    names need less.
    """

    def find(text: FullText) -> tuple[list[Reminder], int]:
        return _plainly_about(text, prompt, title, citing or set()), text.unread + len(index.unread)

    return with_full_text(index, "terms", find, limit)


def same_topic(repository: Repository, title: str) -> list[str]:
    """A remark for each thread that is on the topic of one about to be opened."""
    limit = TimeLimit(_OPEN_SECONDS)
    try:
        if len(thread_paths(repository)) <= _SMALL_STORE_THREADS:
            found, _ = reminders(Index(repository, *IN_WORK_TREE, limit=limit), title, limit, title)
        else:
            index = Index(repository, *IN_WORK_TREE, update=False)
            found = with_full_text(
                index, "terms", lambda text: _plainly_about(text, title, title, set()), fill=False
            )
    except GitthreadsError:  # a remark is not worth failing for
        return []
    return [
        f"{one_line(each.thread.id)} ({each.status}) may be on the same topic: "
        + one_line(each.thread.title, 80)
        for each in found
        if os.path.exists(repository.path(each.thread.path))
    ]


def _plainly_about(full_text: FullText, text: str, title: str, citing: set[str]) -> list[Reminder]:
    if len(text) > 2 * _PROMPT_END_CHARACTERS:  # people ask before or after what they paste
        text = f"{text[:_PROMPT_END_CHARACTERS]}\n{text[-_PROMPT_END_CHARACTERS:]}"
    ranking = Ranking(full_text, QuestionTerms(text, _PROMPT_TERMS), _EFFORT)
    evidence = Evidence(ranking, text)
    if not evidence and not title:
        return []
    near = ranking.best(_CANDIDATES) + ranking.best_by_phrase(evidence.topical_pairs, _BY_PHRASE)
    near = with_citing_lifted(full_text.index, list(dict.fromkeys(near)), citing)[
        : len(near) + _NAMED
    ]

    citing_files = full_text.index.files(citing)

    def is_strong(reading: Reading) -> bool:
        if reading.thread.first and not reading.thread.first.is_volunteered:
            return False
        reading.pieces = [piece for piece in reading.pieces if not piece.line.retired]
        needed = _CITING_STRENGTH if reading.file in citing_files else 1
        has_title = bool(title) and fold(reading.title).split() == fold(title).split()
        return has_title or evidence.is_strong(reading, needed)

    readings = (Reading(ranking, file, _THREAD_CHARACTERS) for file, _ in near)
    found = [Reminder(each, evidence) for each in islice(filter(is_strong, readings), _NAMED)]
    ids = {each.thread.id for each in found}
    current = [each for each in found if each.thread.superseded_by not in ids - {each.thread.id}]
    return current or found
