"""Listing threads, and choosing them by status, tag, reference, owner and age."""

from collections.abc import Iterable, Mapping

from gitthreads import times
from gitthreads.errors import UsageError
from gitthreads.formats.references import reference_key
from gitthreads.index.index import Index
from gitthreads.index.source import Source
from gitthreads.index.summaries import problems, summaries
from gitthreads.model import Problem, Results, Status, Summary
from gitthreads.sources import threads
from gitthreads.sources.others import YOURS
from gitthreads.threads.store import ThreadStore, warn_if_incomplete
from gitthreads.times import instant

STATUS_CHOICES = {
    "active": {Status.OPEN, Status.IN_PROGRESS},
    "all": set(Status),
    "closed": {Status.RESOLVED},
    **{status.value: {status} for status in Status},
}
ThreadKey = tuple[str, str, str | None]


def thread_key(thread: Summary) -> ThreadKey:
    """The path is not enough: two branches may have given one id to different threads."""
    return thread.path, thread.title, thread.created


class Listing(Results[Summary]):
    """Threads, with the files that could not be read and a count of what the filter hid."""

    def __init__(
        self,
        threads: Iterable[Summary],
        problems: Iterable[Problem] = (),
        hidden: int = 0,
        places: Mapping[ThreadKey, Iterable[str]] | None = None,
    ) -> None:
        super().__init__(threads, problems)
        self.hidden = hidden
        self._places = places or {}

    def where(self, thread: Summary) -> list[str]:
        """`here`, `worktree ROOT` and `branch NAME`; empty unless listed with `everywhere`."""
        return list(self._places.get(thread_key(thread), ())) if self._places else []

    def to_json(self) -> dict[str, object]:
        rows = [t.to_json() | ({"where": self.where(t)} if self._places else {}) for t in self]
        return {"threads": rows, "problems": [problem.to_json() for problem in self.problems]}


class Filter:
    """A thread must meet every condition that is given, and have every tag."""

    def __init__(
        self,
        status: str = "active",
        *,
        tags: Iterable[str] = (),
        ref: str | None = None,
        owner: str | None = None,
        stale: int | None = None,
    ) -> None:
        word = status.lower().replace("-", "_").replace(" ", "_")
        if word not in STATUS_CHOICES:
            raise UsageError(
                f"no such status: {status}", hint="use open, in_progress, resolved, active or all"
            )
        if stale is not None and stale < 0:
            raise UsageError("the number of days cannot be negative")
        self.statuses = STATUS_CHOICES[word]
        self._tags = {tag.strip().casefold() for tag in ([tags] if isinstance(tags, str) else tags)}
        self._ref = None if ref is None else reference_key(ref)
        self.is_by_status_only = not self._tags and (ref, owner, stale) == (None, None, None)
        self._owner = owner
        self._stale = stale

    def matches(self, thread: Summary) -> bool:
        if thread.status not in self.statuses:
            return False
        if self._tags and not self._tags <= {tag.casefold() for tag in thread.tags}:
            return False
        if self._ref is not None and self._ref not in map(reference_key, thread.references):
            return False
        if self._owner is not None and not (thread.wait and thread.wait.owner == self._owner):
            return False
        day = thread.last_active_on
        return self._stale is None or day is None or times.days_since(day) >= self._stale


def list_threads(
    store: ThreadStore,
    status: str = "active",
    *,
    tags: Iterable[str] = (),
    ref: str | None = None,
    owner: str | None = None,
    stale: int | None = None,
    yours: bool = False,
) -> Listing:
    """Summaries, most recently active first. `status` may also be "active" or "all"."""
    wanted = Filter(status, tags=tags, ref=ref, owner=owner, stale=stale)
    index = store.index(threads, *YOURS if yours else ())
    listing = listing_of(index, wanted)
    warn_if_incomplete(store, index, listing.problems)
    return listing


def listing_of(index: Index, wanted: Filter) -> Listing:
    """With your private and personal threads, if the index has them."""
    found: list[Summary] = []
    unreadable, total = [], 0
    sources: list[Source] = [threads, *(one for one in YOURS if one.NAME in index.stamps)]
    for source in sources:
        found += filter(wanted.matches, summaries(index, source, wanted.statuses))
        unreadable += problems(index, source)
        total += index.rows("SELECT count(*) FROM threads WHERE source = ?", source.NAME)[0][0]
    if found and found[-1].store:
        found.sort(key=lambda thread: -instant(thread.last_activity))
    return Listing(found, unreadable, total - len(found))
