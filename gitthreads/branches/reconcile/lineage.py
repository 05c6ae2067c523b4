"""Grouping the files of a merge by the thread that each holds, whatever its path."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from gitthreads.branches.identity import is_same, names
from gitthreads.formats.document import Document
from gitthreads.model import Thread

BASE, OURS, THEIRS, UNCONFLICTED = "base", "ours", "theirs", "unconflicted"


class ThreadVersion(NamedTuple):
    """`origin` is BASE, OURS or THEIRS for a conflicted file, and else UNCONFLICTED."""

    origin: str
    document: Document

    @property
    def thread(self) -> Thread:
        return self.document.thread

    @property
    def path(self) -> str:
        return self.document.thread.path


class Lineage:
    """The versions of one thread."""

    def __init__(self, versions: list[ThreadVersion]) -> None:
        self.versions = versions

    def holds(self, thread: Thread) -> bool:
        return any(is_same(version.thread, thread) for version in self.versions)

    @property
    def base(self) -> Document | None:
        return next((one.document for one in self.versions if one.origin == BASE), None)

    @property
    def current(self) -> list[ThreadVersion]:
        """The versions to merge, ours first. An unconflicted file fills in for a missing side."""
        has_ours = any(version.origin == OURS for version in self.versions)
        order = (OURS, THEIRS, UNCONFLICTED) if has_ours else (UNCONFLICTED, THEIRS)
        return [one for origin in order for one in self.versions if one.origin == origin]

    @property
    def paths(self) -> set[str]:
        return {version.path for version in self.versions}

    @property
    def names(self) -> set[str]:
        return {name for version in self.versions for name in names(version.thread)}


def sort_into_lineages(
    conflicted: Mapping[str, Sequence[Document | None]],
    unconflicted: Iterable[Document],
    is_edit: Callable[[Thread, Thread], bool],
) -> list[Lineage]:
    """Threads that are in a conflict, or under two ids."""
    versions = [
        ThreadVersion(origin, document)
        for stages in conflicted.values()
        for origin, document in zip((BASE, OURS, THEIRS), stages, strict=True)
        if document
    ]
    lineages: list[Lineage] = []
    for version in [
        *versions,
        *(ThreadVersion(UNCONFLICTED, document) for document in unconflicted),
    ]:
        lineages.append(Lineage([version]))
        _join(lineages, [lineage for lineage in lineages if lineage.holds(version.thread)])
    for base in (version for version in versions if version.origin == BASE):
        own = _lineage_of(lineages, base)
        found = {version.origin for version in own.versions}
        # If a side has the thread nowhere else, the one at its path may be an edit of it.
        edits = [
            _lineage_of(lineages, version)
            for version in versions
            if version.path == base.path
            and found.isdisjoint((version.origin, UNCONFLICTED))
            and is_edit(base.thread, version.thread)
        ]
        _join(lineages, list(dict.fromkeys([own, *edits])))
    return [
        one for one in lineages if [version.origin for version in one.versions] != [UNCONFLICTED]
    ]


def _lineage_of(lineages: list[Lineage], version: ThreadVersion) -> Lineage:
    return next(lineage for lineage in lineages if version in lineage.versions)


def _join(lineages: list[Lineage], alike: list[Lineage]) -> None:
    for other in alike[1:]:
        alike[0].versions += other.versions
        lineages.remove(other)
