"""Reading cards, from every worktree of the clone.

Whether one is held or acknowledged is derived from the entries, never stored.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from gitthreads.errors import FileError, ThreadError
from gitthreads.formats.links import Links, links_of, without_layout
from gitthreads.git.refs import other_worktrees
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.index.summaries import problems, summaries, summaries_at
from gitthreads.model import Entry, Problem, Results, Status, Summary, Thread, problem_of
from gitthreads.sources import threads
from gitthreads.store.reading import load
from gitthreads.text import bare_words, one_line, shell_word
from gitthreads.times import instant

_SHORTEST_PREFIX = 4


class Worktrees:
    """The index of each worktree, the current one first."""

    def __init__(self, repository: Repository) -> None:
        self.repository = repository
        every = (repository, *other_worktrees(repository))
        self._indexes = {worktree: Index(worktree, threads) for worktree in every}
        self.problems = [
            self._with_full_path(worktree, problem)
            for worktree, index in self._indexes.items()
            for problem in problems(index)
        ]

    def rows(self, fact: str) -> Iterator[tuple[Repository, str, Any]]:
        for worktree, index in self._indexes.items():
            for path, value in index.facts(fact).items():
                yield worktree, path, value

    def active_threads(self) -> list[tuple[Repository, Summary]]:
        """Each thread whose newest copy is active, with the worktree that holds that copy."""
        statuses = [Status.OPEN, Status.IN_PROGRESS]
        active = {
            t.path: t for one in self._indexes.values() for t in summaries(one, threads, statuses)
        }
        newest: dict[str, tuple[Repository, Summary]] = {}
        for worktree, index in self._indexes.items():
            for thread in summaries_at(index, active):
                if thread.path not in newest or _recency(thread) > _recency(newest[thread.path][1]):
                    newest[thread.path] = worktree, thread
        return [(worktree, thread) for worktree, thread in newest.values() if thread.active]

    def report(self, worktree: Repository, error: FileError) -> None:
        self.problems.append(self._with_full_path(worktree, problem_of(error)))

    def _with_full_path(self, worktree: Repository, problem: Problem) -> Problem:
        if worktree is self.repository:
            return problem
        return replace(problem, path=os.path.join(worktree.root, problem.path))


def _recency(thread: Summary) -> tuple[float, int, bool]:
    return instant(thread.last_activity), thread.entry_count, not thread.active


@dataclass(frozen=True, kw_only=True)
class Card:
    """An entry addressed to a seat. `worktree` is the root of a checkout that holds it."""

    id: str
    thread: str
    to: str
    author: str
    type: str
    kind: str
    timestamp: str | None
    content: str
    buffered: bool
    worktree: str

    def to_json(self) -> dict[str, object]:
        return dict(vars(self))


class Inbox(Results[Card]):
    """Unread cards, with the files that could not be read and a count of the cards still held."""

    def __init__(self, cards: Iterable[Card], problems: Iterable[Problem], buffered: int) -> None:
        super().__init__(cards, problems)
        self.buffered = buffered


def card_of(entry: Entry, thread: Thread, root: str) -> Card:
    return Card(
        id=entry.id,
        thread=thread.id,
        to=str(entry.attributes["to"]),
        author=entry.author,
        type=entry.type,
        kind=entry.kind,
        timestamp=entry.timestamp,
        content=entry.content,
        buffered=str(entry.attributes.get("buffered")).lower() in ("true", "yes", "1"),
        worktree=root,
    )


class Mail:
    """Every card of the clone, oldest first. Copies of one entry count once, in any layout."""

    def __init__(self, worktrees: Worktrees) -> None:
        self.sources: dict[str, Thread] = {}  # by card id
        self._first_ids: dict[object, str] = {}  # by what a formatter leaves of a card
        self._copies: dict[str, str] = {}  # each copy's id, and the id that its card goes by
        self._holders: list[tuple[Thread, Links]] = []
        self._ack_entries: list[Entry] = []
        found: list[Card] = []
        for worktree, path, _ in worktrees.rows("cards"):
            try:
                if document := load(worktree, path):
                    found += self._read_thread(document.thread, worktree.root)
            except FileError as error:
                worktrees.report(worktree, error)
        self._acks = {
            (bare_words(entry.author), self._copies[card_id])
            for entry in self._ack_entries
            for card_id in self._acknowledged_by(entry)
        }
        self.cards = sorted(found, key=lambda card: instant(card.timestamp))
        self._last_sent = {card.author: instant(card.timestamp) for card in self.cards}
        self._last_urgent = {
            card.to: instant(card.timestamp) for card in self.cards if not card.buffered
        }

    def is_acknowledged(self, card: Card) -> bool:
        return (bare_words(card.to), card.id) in self._acks

    def pending(self, name: str | None = None) -> list[Card]:
        """The cards not yet acknowledged, held ones too; by default everyone's."""
        addressed = (card for card in self.cards if name in (None, card.to))
        return [card for card in addressed if not self.is_acknowledged(card)]

    def unread(self, name: str) -> list[Card]:
        return [card for card in self.pending(name) if not self._is_held(card)]

    def held(self, name: str | None = None) -> list[Card]:
        return list(filter(self._is_held, self.pending(name)))

    def released(self) -> list[Card]:
        """Buffered cards to ring for: their addressee has since sent a card, and was not rung."""
        return [
            card
            for card in self.pending()
            if card.buffered and not self._is_held(card) and not _has_later(self._last_urgent, card)
        ]

    def named(self, ref: str, name: str) -> Card:
        """The card for `name` with this id, or with a unique prefix of it."""
        start = ref.strip().lower()
        meant = {first for copy, first in self._copies.items() if copy.startswith(start)}
        found = [card for card in self.cards if card.id in meant]
        hint = f"see the ids with `gitthreads inbox --as {shell_word(name)}`"
        if not found or len(start) < _SHORTEST_PREFIX:
            raise ThreadError(f"no such card: {one_line(ref, 40)}", hint=hint)
        if len(found) > 1:
            ids = ", ".join(card.id for card in found)
            raise ThreadError(f"{start} matches {ids}", hint="name one of them in full")
        if found[0].to != name:
            raise ThreadError(f"card {found[0].id} is for {found[0].to}, not {name}", hint=hint)
        return found[0]

    def _is_held(self, card: Card) -> bool:
        return card.buffered and not (
            _has_later(self._last_sent, card) or _has_later(self._last_urgent, card)
        )

    def _read_thread(self, thread: Thread, root: str) -> list[Card]:
        new = []
        self._ack_entries += [entry for entry in thread.entries if entry.attributes.get("acks")]
        cards = [entry for entry in thread.entries if entry.attributes.get("to")]
        self._holders += [(thread, links_of(entry)) for entry in cards[:1]]
        for entry in (entry for entry in cards if entry.id not in self._copies):
            first = self._first_ids.setdefault((thread.path, without_layout(entry)), entry.id)
            self._copies[entry.id] = first
            if first == entry.id:
                self.sources[entry.id] = thread
                new.append(card_of(entry, thread, root))
        return new

    def _acknowledged_by(self, ack: Entry) -> Iterator[str]:
        """The ids that its cards have now, in any worktree."""
        named = ack.attributes["acks"]
        for name in map(str, named) if isinstance(named, list) else str(named).split():
            yield from {name} & self._copies.keys()
            # The text names the thread of a card that was in another worktree.
            elsewhere = re.search(rf"{re.escape(name)}\sfrom\s[^,]*?\sin\s([^,]+)", ack.content)
            holders = [links_of(ack)]
            if elsewhere:
                where = bare_words(elsewhere[1])
                holders = [links for one, links in self._holders if bare_words(one.id) == where]
            cards = (links.find(name, ack) for links in holders)
            yield from (card.id for card in cards if card and card.id in self._copies)


def _has_later(latest: dict[str, float], card: Card) -> bool:
    return latest.get(card.to, float("-inf")) > instant(card.timestamp)
