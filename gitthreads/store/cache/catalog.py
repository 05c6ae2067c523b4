"""Facts about every thread, re-reading only the files that changed since they were cached.

The cache is a large base and a small overlay of recent changes, so that one append does not
rewrite the facts of ten thousand threads. Each record carries the stamp of the file it came from,
so the two need not agree, and any copy of either is safe to read. A stamp is a hash of a file's
size, times and inode (see scan.py). A file with a new stamp is not parsed again if its content has
the same digest, here or in another worktree.
"""

from __future__ import annotations

import os
import time

from gitthreads.git.repository import Repository
from gitthreads.store.cache.sections import discard, read_sections, write_sections
from gitthreads.store.scan import UNSETTLED, Scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection, Iterable, Iterator
    from typing import Any

    # View name, then path. views.py says what each view holds.
    Views = dict[str, dict[str, Any]]
    Progress = Callable[[list[str]], Iterable[str]]

VIEWS = (
    "active",
    "resolved",
    "problems",
    "skipped",
    "waits",
    "index",
    "authors",
    "cards",
    "constraints",
    "supersedes",
    "cites",
)
_STAMPS = "stamps"
_DIGESTS = "digests"
_SECTIONS = (_STAMPS, _DIGESTS, *VIEWS)
_CHECK_DIGEST = -1  # a stamp that no file has, since `hash` never gives it
_OVERLAY_LIMIT = 200
_CHECKPOINT_SECONDS = 5.0


def read_views(
    repository: Repository, *names: str, progress: Progress | None = None, hurried: bool = False
) -> Views:
    """The named views, up to date, always with `problems`, and with `stamps` for every file.

    With `hurried`, `progress` may stop early. The views then lack the files that it left out.
    """
    wanted = tuple(dict.fromkeys((*names, "problems", "skipped")))
    scan = Scan(repository)
    views = _Cache(repository, hurried).read(scan.stamps, wanted, progress) if scan.stamps else {}
    views = {name: views.get(name, {}) for name in wanted}
    for skipped in views["skipped"].values():
        views["problems"] |= skipped
    for error in scan.errors:
        views["problems"][error.path or ""] = (error.line, error.message, error.hint)
    return {**views, _STAMPS: scan.stamps}


def drop_old_text(repository: Repository) -> None:
    """Leave no cached text that the files have lost. It stays in the base, under the overlay."""
    try:
        _Cache(repository).drop_old_text()
    except OSError:  # a read-only git dir
        return


class _Cache:
    def __init__(self, repository: Repository, hurried: bool = False) -> None:
        self._repository = repository
        self._hurried = hurried
        self._base_file = os.path.join(repository.cache_dir, "threads")
        self._overlay_file = os.path.join(repository.cache_dir, "recent")

    def read(
        self, stamps: dict[str, int], names: tuple[str, ...], progress: Progress | None
    ) -> Views:
        base = read_sections(self._base_file, (_STAMPS, *names))
        if base is None:
            return self._rebuild(stamps, _empty(), progress)
        known = base[_STAMPS]
        if known == stamps:
            return base
        changed = _changed(stamps, known)
        gone = known.keys() - stamps.keys()
        overlay = read_sections(self._overlay_file, _SECTIONS) or _empty()
        if len(changed) + len(gone) > _OVERLAY_LIMIT:
            del base, known  # or a large store is in memory twice
            whole = read_sections(self._base_file, _SECTIONS) or _empty()
            return self._rebuild(stamps, whole, progress)
        if self._refresh(overlay, changed, progress):
            write_sections(self._overlay_file, _cacheable(overlay))
        for name in names:
            for path in (*changed, *gone):
                base[name].pop(path, None)
            base[name].update(overlay[name])
        return base

    def drop_old_text(self) -> None:
        stamps = Scan(self._repository).stamps
        for location in (self._base_file, self._overlay_file):
            if (views := read_sections(location, _SECTIONS)) is None:
                discard(location)
            elif outdated := _changed(views[_STAMPS], stamps):
                _drop(views, outdated)
                write_sections(location, views)
        discard(os.path.join(self._repository.cache_dir, "yaml"))

    def _rebuild(self, stamps: dict[str, int], views: Views, progress: Progress | None) -> Views:
        def with_checkpoints(stale: list[str]) -> Iterator[str]:
            # An agent kills a slow hook. Without these, a huge store would never be cached.
            pause, saved = _CHECKPOINT_SECONDS, time.monotonic()
            for path in progress(stale) if progress else stale:
                if time.monotonic() - saved > pause:
                    write_sections(self._base_file, _cacheable(views))
                    pause, saved = pause * 2, time.monotonic()
                yield path

        if len(stamps.keys() - views[_DIGESTS].keys()) > min(_OVERLAY_LIMIT, len(stamps) // 2):
            views = self._with_another_worktrees(views)
        if self._hurried and not views[_STAMPS]:
            # Their deadlines must not go unnoticed while the rest is read.
            stamps = {path: stamps[path] for path in self._waits_first(stamps)}
        if self._refresh(views, stamps, with_checkpoints):
            write_sections(self._base_file, _cacheable(views))
        return views

    def _with_another_worktrees(self, views: Views) -> Views:
        """Its stamps are of other files, so a record is used only once its digest is checked."""
        from gitthreads.store.cache.digests import other_caches

        for location in other_caches(self._repository, "threads"):
            if other := read_sections(location, _SECTIONS):
                _merge(views, into=other)
                return other
        return views

    def _waits_first(self, paths: Iterable[str]) -> list[str]:
        from gitthreads.store.cache.digests import content_of

        def has_no_wait(path: str) -> bool:
            return b"predicate" not in (content_of(self._repository, path) or b"")

        return sorted(paths, key=has_no_wait)

    def _refresh(self, views: Views, stamps: dict[str, int], progress: Progress | None) -> bool:
        """Update the views to cover exactly these files. True if there is a change to save."""
        from gitthreads.store.cache.digests import digest_of

        known, digests = views[_STAMPS], views[_DIGESTS]
        gone = known.keys() - stamps.keys()
        _drop(views, gone)
        stale = []
        has_changed = bool(gone)
        for path, stamp in _changed(stamps, known).items():
            if path in digests and digests[path] == digest_of(self._repository, path):
                known[path] = stamp
                has_changed |= stamp != UNSETTLED
            else:
                stale.append(path)
        has_changed |= not known.keys().isdisjoint(stale)
        _drop(views, stale)
        if not stale:
            return has_changed
        from gitthreads.store.cache.views import facts_of

        for path in progress(stale) if progress else stale:
            digest = digest_of(self._repository, path)
            facts, cacheable = facts_of(self._repository, path)
            known[path] = stamps[path] if cacheable else UNSETTLED
            has_changed |= known[path] != UNSETTLED
            if cacheable and digest is not None and digest == digest_of(self._repository, path):
                digests[path] = digest
            for name, value in facts.items():
                views[name][path] = value
        return has_changed


def _merge(views: Views, into: Views) -> None:
    _drop(into, views[_STAMPS])
    for name, view in views.items():
        into[name].update(view)


def _drop(views: Views, paths: Collection[str]) -> None:
    for view in views.values():
        for path in paths if view else ():
            view.pop(path, None)


def _changed(stamps: dict[str, int], known: dict[str, int]) -> dict[str, int]:
    return {path: stamp for path, stamp in stamps.items() if known.get(path) != stamp}


def _empty() -> Views:
    return {name: {} for name in _SECTIONS}


def _cacheable(views: Views) -> Views:
    """The views with no stamp for an UNSETTLED file, which must be read again every time.

    One that has a digest keeps its facts: in a new worktree that is every file.
    """
    unsettled = {path for path, stamp in views[_STAMPS].items() if stamp == UNSETTLED}
    if not unsettled:
        return views
    unknown = unsettled - views[_DIGESTS].keys()
    kept = {**views, _STAMPS: views[_STAMPS] | dict.fromkeys(unsettled, _CHECK_DIGEST)}
    if not unknown:
        return kept
    return {
        name: {path: value for path, value in view.items() if path not in unknown}
        for name, view in kept.items()
    }
