"""Pairing the old and new version of each thread and entry, in time in step with their number."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import product

from gitthreads.branches.identity import (
    have_different_uids,
    identity,
    is_same,
    names,
    resembles,
    written_entries,
)
from gitthreads.model import Entry, Thread

Pair = tuple[Thread | None, Thread | None]


def pair_threads(before: Mapping[str, Thread], after: Mapping[str, Thread]) -> list[Pair]:
    """Both map paths to threads. A deleted or a new thread is paired with None."""
    by_name = _index(after.values(), names)
    successors = {path: new for path, old in before.items() if (new := _by_id(old, after, by_name))}
    claimed = {new.path for new in successors.values()}
    # The best evidence goes first for every thread, so that a look-alike cannot take its match.
    for keys_of in _EVIDENCE_OF_A_MOVE:
        if len(successors) == len(before):
            break
        added = (new for path, new in after.items() if path not in before and path not in claimed)
        index = _index(added, keys_of)
        for path, old in before.items():
            for key in () if path in successors else keys_of(old):
                candidates = index[key]
                while candidates and candidates[0].path in claimed:
                    candidates.popleft()
                if candidates and _may_be_moved(old, candidates[0]):
                    successors[path] = candidates[0]
                    claimed.add(candidates[0].path)
                    break
    opened = ((None, new) for path, new in after.items() if path not in claimed)
    return [*((old, successors.get(path)) for path, old in before.items()), *opened]


def pair_entries(old: Thread, new: Thread) -> dict[int, Entry]:
    """What each changed entry has become, by its old number. Several may share one second."""

    def changed(thread: Thread, other: Thread) -> dict[Hashable, list[Entry]]:
        kept = set(other.entries)
        by_time: dict[Hashable, list[Entry]] = defaultdict(list)
        for entry in thread.entries:
            if entry not in kept:
                by_time[entry.timestamp, entry.prose].append(entry)
        return by_time

    pairs: dict[int, Entry] = {}
    fresh = changed(new, old)
    for key, gone in changed(old, new).items():
        come = fresh.get(key, [])
        if len(gone) == len(come):
            pairs |= {was.number: now for was, now in zip(gone, come, strict=True)}
            continue
        for was, now in sorted(product(gone, come), key=_difference):
            if was.number not in pairs and now in come:
                pairs[was.number] = now
                come.remove(now)
    return pairs


def _difference(pair: tuple[Entry, Entry]) -> tuple[int, int]:
    was, now = ({entry.type, entry.author, *entry.content.split()} for entry in pair)
    return -len(was & now), abs(pair[0].number - pair[1].number)


def _by_id(
    old: Thread, after: Mapping[str, Thread], by_name: Mapping[Hashable, Iterable[Thread]]
) -> Thread | None:
    """The thread at its old path, or under the id that `reconcile` gave it."""
    in_place = after.get(old.path)
    if in_place and is_same(old, in_place):
        return in_place
    renamed = (new for name in sorted(names(old)) for new in by_name.get(name, ()))
    if found := next((new for new in renamed if is_same(old, new)), None):
        return found
    if in_place is None or have_different_uids(old, in_place):
        return None
    return in_place if old.opened == in_place.opened or resembles(old, in_place) else None


def _may_be_moved(old: Thread, new: Thread) -> bool:
    return (
        resembles(old, new) if identity(old) != identity(new) else not have_different_uids(old, new)
    )


def _likenesses(thread: Thread) -> list[Hashable]:
    if thread.uids:
        return []
    opened = thread.opened
    return [*written_entries(thread), (opened, thread.title), (opened, "context", thread.context)]


_EVIDENCE_OF_A_MOVE: list[Callable[[Thread], Iterable[Hashable]]] = [
    lambda thread: [(identity(thread), thread.entries, os.path.basename(thread.path))],
    lambda thread: thread.uids,
    lambda thread: [(identity(thread), thread.entries)],
    lambda thread: [(identity(thread), os.path.basename(thread.path))],
    lambda thread: [identity(thread)],
    _likenesses,
]


def _index(
    threads: Iterable[Thread], keys_of: Callable[[Thread], Iterable[Hashable]]
) -> dict[Hashable, deque[Thread]]:
    index: dict[Hashable, deque[Thread]] = defaultdict(deque)
    for thread in threads:
        for key in keys_of(thread):
            index[key].append(thread)
    return index
