"""Sorting the files of a merge by the thread that each holds, whatever its path."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from gitthreads.branches.identity import is_same, names, resembles
from gitthreads.formats.document import Document
from gitthreads.model import Thread

BASE, OURS, THEIRS, SETTLED = "base", "ours", "theirs", "settled"


class Version(NamedTuple):
    """`origin` is a stage of a conflicted file, or SETTLED for a file that is in no conflict."""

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

    def __init__(self, versions: list[Version]) -> None:
        self.versions = versions

    def holds(self, thread: Thread) -> bool:
        return any(is_same(version.thread, thread) for version in self.versions)

    @property
    def base(self) -> Document | None:
        return next((one.document for one in self.versions if one.origin == BASE), None)

    @property
    def current(self) -> list[Version]:
        """The versions to merge, ours first. A settled file stands for the side that has none."""
        has_ours = any(version.origin == OURS for version in self.versions)
        order = (OURS, THEIRS, SETTLED) if has_ours else (SETTLED, THEIRS)
        return [one for origin in order for one in self.versions if one.origin == origin]

    @property
    def paths(self) -> set[str]:
        return {version.path for version in self.versions}

    @property
    def names(self) -> set[str]:
        return {name for version in self.versions for name in names(version.thread)}


def sort_into_lineages(
    conflicted: Mapping[str, Sequence[Document | None]], settled: Iterable[Document]
) -> list[Lineage]:
    """Threads that are in a conflict, or under two ids."""
    versions = [
        Version(origin, document)
        for stages in conflicted.values()
        for origin, document in zip((BASE, OURS, THEIRS), stages, strict=True)
        if document
    ]
    lineages: list[Lineage] = []
    for version in [*versions, *(Version(SETTLED, document) for document in settled)]:
        lineages.append(Lineage([version]))
        _join(lineages, [lineage for lineage in lineages if lineage.holds(version.thread)])
    for base in (version for version in versions if version.origin == BASE):
        own = _lineage_of(lineages, base)
        found = {version.origin for version in own.versions}
        # The thread is nowhere else on that side, so what stands in its place may be its edit.
        edits = [
            _lineage_of(lineages, version)
            for version in versions
            if version.path == base.path
            and found.isdisjoint((version.origin, SETTLED))
            and resembles(base.thread, version.thread)
        ]
        _join(lineages, list(dict.fromkeys([own, *edits])))
    return [one for one in lineages if [version.origin for version in one.versions] != [SETTLED]]


def _lineage_of(lineages: list[Lineage], version: Version) -> Lineage:
    return next(lineage for lineage in lineages if version in lineage.versions)


def _join(lineages: list[Lineage], alike: list[Lineage]) -> None:
    for other in alike[1:]:
        alike[0].versions += other.versions
        lineages.remove(other)
