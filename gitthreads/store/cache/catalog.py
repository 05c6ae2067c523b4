"""Facts about every thread, re-reading only the files that changed since they were cached.

The cache is a large base and a small overlay of recent changes, so that one append does not
rewrite the facts of ten thousand threads. Each record carries the stamp of the file it came from,
so the two need not agree, and any copy of either is safe to read. A stamp is a hash of a file's
size, times and inode (see scan.py).
"""

from __future__ import annotations

import os
import time

from gitthreads.git.repository import Repository
from gitthreads.store.cache.sections import read_sections, write_sections
from gitthreads.store.scan import UNSETTLED, Scan

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator
    from typing import Any

    # View name, then path. views.py says what each view holds.
    Views = dict[str, dict[str, Any]]
    Progress = Callable[[list[str]], Iterable[str]]

VIEWS = ("active", "resolved", "problems", "waits", "index", "authors", "cards")
_STAMPS = "stamps"
_OVERLAY_LIMIT = 200
_CHECKPOINT_SECONDS = 5.0


def read_views(repository: Repository, *names: str, progress: Progress | None = None) -> Views:
    """The named views, up to date, always with `problems`, and with `stamps` for every file."""
    wanted = (*names, "problems") if "problems" not in names else names
    scan = Scan(repository)
    views = _Cache(repository).read(scan.stamps, wanted, progress) if scan.stamps else {}
    views = {name: views.get(name, {}) for name in wanted}
    for error in scan.errors:
        views["problems"][error.path or ""] = (error.line, error.message, error.hint)
    return {**views, _STAMPS: scan.stamps}


class _Cache:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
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
        overlay = read_sections(self._overlay_file, (_STAMPS, *VIEWS)) or _empty()
        if len(changed) + len(gone) > _OVERLAY_LIMIT:
            whole = read_sections(self._base_file, (_STAMPS, *VIEWS)) or _empty()
            return self._rebuild(stamps, whole, progress)
        if self._refresh(overlay, changed, progress):
            write_sections(self._overlay_file, _cacheable(overlay))
        for name in names:
            for path in (*changed, *gone):
                base[name].pop(path, None)
            base[name].update(overlay[name])
        return base

    def _rebuild(self, stamps: dict[str, int], views: Views, progress: Progress | None) -> Views:
        def with_checkpoints(stale: list[str]) -> Iterator[str]:
            # An agent kills a slow hook. Without these, a huge store would never be cached.
            pause, saved = _CHECKPOINT_SECONDS, time.monotonic()
            for path in progress(stale) if progress else stale:
                if time.monotonic() - saved > pause:
                    write_sections(self._base_file, _cacheable(views))
                    pause, saved = pause * 2, time.monotonic()
                yield path

        if self._refresh(views, stamps, with_checkpoints):
            write_sections(self._base_file, _cacheable(views))
        return views

    def _refresh(self, views: Views, stamps: dict[str, int], progress: Progress | None) -> bool:
        """Update the views to cover exactly these files. True if there is a change to save."""
        known = views[_STAMPS]
        stale = list(_changed(stamps, known))
        dropped = [*(known.keys() - stamps.keys()), *(path for path in stale if path in known)]
        for view in views.values():
            for path in dropped:
                view.pop(path, None)
        if not stale:
            return bool(dropped)
        from gitthreads.store.cache.views import facts_of

        for path in progress(stale) if progress else stale:
            facts, cacheable = facts_of(self._repository, path)
            known[path] = stamps[path] if cacheable else UNSETTLED
            for name, value in facts.items():
                views[name][path] = value
        return bool(dropped) or any(known[path] != UNSETTLED for path in stale)


def _changed(stamps: dict[str, int], known: dict[str, int]) -> dict[str, int]:
    return {path: stamp for path, stamp in stamps.items() if known.get(path) != stamp}


def _empty() -> Views:
    return {name: {} for name in (_STAMPS, *VIEWS)}


def _cacheable(views: Views) -> Views:
    """The views without the UNSETTLED files, which must be read again every time."""
    unsettled = {path for path, stamp in views[_STAMPS].items() if stamp == UNSETTLED}
    if not unsettled:
        return views
    return {
        name: {path: value for path, value in view.items() if path not in unsettled}
        for name, view in views.items()
    }
