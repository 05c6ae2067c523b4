"""Listing threads."""

from collections.abc import Iterable

from gitthreads.index.index import Index
from gitthreads.index.source import Source
from gitthreads.index.summaries import problems, summaries
from gitthreads.model import Summary
from gitthreads.sources import threads
from gitthreads.sources.others import YOURS
from gitthreads.threads.filters import Filter, Listing
from gitthreads.threads.store import ThreadStore, warn_if_incomplete
from gitthreads.times import instant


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
