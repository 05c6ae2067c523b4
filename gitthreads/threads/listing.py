"""Listing threads."""

from collections.abc import Iterable

from gitthreads.index.index import Index
from gitthreads.index.summaries import problems, summaries
from gitthreads.sources import threads
from gitthreads.threads.filters import Filter, Listing
from gitthreads.threads.store import ThreadStore, warn_if_incomplete


def list_threads(
    store: ThreadStore,
    status: str = "active",
    *,
    tags: Iterable[str] = (),
    ref: str | None = None,
    owner: str | None = None,
    stale: int | None = None,
) -> Listing:
    """Summaries, most recently active first. `status` may also be "active" or "all"."""
    wanted = Filter(status, tags=tags, ref=ref, owner=owner, stale=stale)
    index = store.index()
    listing = listing_of(index, wanted)
    warn_if_incomplete(store, index, listing.problems)
    return listing


def listing_of(index: Index, wanted: Filter) -> Listing:
    found = list(filter(wanted.matches, summaries(index, threads, wanted.statuses)))
    [(total,)] = index.rows("SELECT count(*) FROM threads WHERE source = ?", threads.NAME)
    return Listing(found, problems(index, threads), total - len(found))
