"""`Memory`: what every kind of item is looked for in, read once."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

from gitthreads.citations.citation import Citation
from gitthreads.citations.locator import Locator
from gitthreads.citations.states import located, with_states
from gitthreads.errors import GitError
from gitthreads.git.timed import TimedGit
from gitthreads.index.index import Index
from gitthreads.index.source import Source
from gitthreads.index.time_limit import TimeLimit
from gitthreads.knowledge.statement import BINDING, Statement
from gitthreads.sources import threads
from gitthreads.sources.others import private
from gitthreads.store.dates import Dates

_AT_ONCE = 200


class Memory:
    """Its properties raise GitError once `seconds` have passed."""

    def __init__(self, index: Index, seconds: float | None) -> None:
        self.index = index
        self.repository = index.repository
        # A personal thread is about no one repository, so only its damage is looked for.
        self.sources: list[Source] = [threads, *[private] * (private.NAME in index.stamps)]
        self.git = TimedGit(self.repository, seconds)
        self.limit = None if seconds is None else TimeLimit(seconds)
        self.notices: list[str] = []
        self.locator = Locator(self.git)
        self.dates = Dates(self.repository, seconds)

    @cached_property
    def said(self) -> list[Statement]:
        """All that the threads say."""
        return list(self._read())

    @cached_property
    def live(self) -> list[Statement]:
        """What readers are still given. A plain note in a resolved thread is history."""
        return self.dates.fill_in(
            one
            for one in self.said
            if one.stands and not (one.superseded_by or one.is_bookkeeping)
            if not one.in_closed_thread or one.rank <= BINDING
        )

    @cached_property
    def citations(self) -> list[Citation]:
        """With a time limit, those that there was time for."""
        waiting = located(self.locator, self.live)
        if not self.limit:
            return with_states(self.locator, waiting)
        shares = [waiting[at : at + _AT_ONCE] for at in range(0, len(waiting), _AT_ONCE)]
        found: list[Citation] = []
        with suppress(GitError):  # the next kind of item notices
            for share in shares:
                found += with_states(self.locator, share)
                self.git.check_time()
        return found

    def last_word_on(self, statement: Statement) -> Statement:
        """Its latest confirmation, or else itself."""
        return self._confirmations.get((statement.path, statement.id), statement)

    @cached_property
    def _confirmations(self) -> dict[tuple[str, str], Statement]:
        return {
            (one.path, name): one
            for one in self.said
            if one.stands
            for name in one.attributes.get("confirms", "").split()
        }

    def _read(self) -> Iterator[Statement]:
        paths = [path for source in self.sources for path in sorted(self.index.paths(source))]
        for start in range(0, len(paths), _AT_ONCE):
            self.git.check_time()
            yield from self.index.statements(paths[start : start + _AT_ONCE])
