"""The threads that a prompt, or the title of a new thread, is plainly about."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from gitthreads.config.folders import uses_meaning
from gitthreads.errors import GitthreadsError
from gitthreads.git.repository import Repository
from gitthreads.index.full_text import FullText, with_full_text
from gitthreads.index.index import Index
from gitthreads.index.time_limit import TimeLimit
from gitthreads.index.words import fold
from gitthreads.knowledge.statement import Statement, joined
from gitthreads.recall.ranking.evidence import Evidence
from gitthreads.recall.ranking.question import QuestionTerms
from gitthreads.recall.ranking.rank import Ranking, with_citing_lifted
from gitthreads.recall.ranking.reading import Reading
from gitthreads.recall.snippet import excerpt
from gitthreads.sources.others import OTHERS
from gitthreads.sources.work_tree import IN_WORK_TREE
from gitthreads.store.packages import visible_folders
from gitthreads.store.scan import has_threads
from gitthreads.text import one_line

if TYPE_CHECKING:
    from gitthreads.recall.meaning.nearness import Nearness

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
_EMBEDDING_SECONDS = 0.2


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

    return _find(index, prompt, title, citing or set(), limit)


def same_topic(repository: Repository, title: str) -> list[str]:
    """A remark for each thread that is on the topic of one about to be opened."""
    limit = TimeLimit(_OPEN_SECONDS)
    try:
        if not has_threads(
            repository, *visible_folders(repository), more_than=_SMALL_STORE_THREADS
        ):
            found, _ = reminders(
                Index(repository, *IN_WORK_TREE, *OTHERS, limit=limit), title, limit, title
            )
        else:
            # The other stores add few threads, and those just opened matter most.
            reminders(Index(repository, *OTHERS, limit=limit), "", limit)
            index = Index(repository, *IN_WORK_TREE, *OTHERS, update=False)
            found, _ = _find(index, title, title, set(), None)
    except GitthreadsError:  # a remark is not worth failing for
        return []
    return [
        f"{one_line(each.thread.id)} ({joined(each.status, each.thread.caveat)}) "
        "may be on the same topic: " + one_line(each.thread.title, 80)
        for each in found
        if os.path.isabs(path := each.thread.path) or os.path.exists(repository.path(path))
    ]


def _find(
    index: Index, text: str, title: str, citing: set[str], limit: TimeLimit | None
) -> tuple[list[Reminder], int]:
    """Without a `limit`, nothing is added to the index."""
    if len(text) > 2 * _PROMPT_END_CHARACTERS:  # people ask before or after what they paste
        text = f"{text[:_PROMPT_END_CHARACTERS]}\n{text[-_PROMPT_END_CHARACTERS:]}"
    question = QuestionTerms(text, _PROMPT_TERMS)

    def find(
        full_text: FullText, nearness: Callable[[], "Nearness | None"] = lambda: None
    ) -> tuple[list[Reminder], int]:
        ranking = Ranking(full_text, question, _EFFORT)
        found = _plainly_about(ranking, nearness(), text, title, citing)
        return found, full_text.unread + len(index.unread)

    # "Run the tests" is not worth loading a model for.
    if len(question.terms) > 1 and question.topics and uses_meaning():
        from gitthreads.recall.meaning.installed import ModelError
        from gitthreads.recall.meaning.loading import one_thread_for_numpy, prepare_nearness

        # Words come first: loading the model would use their time up.
        words = with_full_text(index, "terms", lambda filled: filled, limit, fill=bool(limit))
        seconds = _EMBEDDING_SECONDS if limit and not (words.unread or index.unread) else 0
        limit = None
        with suppress(ModelError), one_thread_for_numpy():  # `recall` and `doctor` say why
            if words.size:
                near = prepare_nearness(index, text, question, seconds)
                return with_full_text(index, "terms", partial(find, nearness=near), fill=False)
    return with_full_text(index, "terms", find, limit, fill=bool(limit))


def _plainly_about(
    ranking: Ranking, near: "Nearness | None", text: str, title: str, citing: set[str]
) -> list[Reminder]:
    index, evidence = ranking.text.index, Evidence(ranking, text)
    if not evidence and not title:
        return []
    # One common word is the slowest to rank, and is no evidence unless it is a name.
    if ranking.has_only_a_common_term and not (near or evidence.names):
        return []
    best = ranking.best(_CANDIDATES) + ranking.best_by_phrase(evidence.topical_pairs, _BY_PHRASE)
    count, best = len(best) + _NAMED, list(dict.fromkeys(best))
    best = with_citing_lifted(index, near.fused(best, ranking) if near else best, citing)[:count]
    citing_files = index.files(citing)

    def is_strong(reading: Reading) -> bool:
        if reading.thread.first and not reading.thread.first.is_volunteered:
            return False
        reading.pieces = [piece for piece in reading.pieces if not piece.line.retired]
        if title and fold(reading.title).split() == fold(title).split():
            return True
        if near and near.is_strong(reading):
            return True
        if reading.file in citing_files:
            return evidence.is_strong(reading, _CITING_STRENGTH)
        if not evidence.is_strong(reading):
            return False
        return not near or evidence.names_what_is_ruled_out(reading) or not near.is_far(reading)

    readings = (Reading(ranking, file, _THREAD_CHARACTERS) for file, _ in best)
    found = [
        Reminder(near.point_out(each) if near else each, evidence)
        for each in islice(filter(is_strong, readings), _NAMED)
    ]
    ids = {each.thread.id for each in found}
    current = [each for each in found if each.thread.superseded_by not in ids - {each.thread.id}]
    return current or found
