"""When two threads have one id: which keeps it, and what the other is renamed to."""

import os
from collections.abc import Iterable
from functools import cached_property

from gitthreads import times
from gitthreads.branches.identity import RENAMED_FROM, fingerprint, identity
from gitthreads.branches.reconcile.lineage import OURS, UNCONFLICTED, Lineage, ThreadVersion
from gitthreads.formats.document import Document
from gitthreads.formats.edit import Edit
from gitthreads.formats.traits import traits_of
from gitthreads.git.default_branch import default_refs
from gitthreads.git.objects import tips
from gitthreads.git.refs import operation_in_progress
from gitthreads.git.repository import Repository
from gitthreads.store import paths
from gitthreads.store.fragments.applying import parse_file
from gitthreads.store.scan import thread_paths
from gitthreads.threads.elsewhere.committed import readable_threads, thread_files
from gitthreads.threads.names.numbering import next_kt_number
from gitthreads.threads.write.writer import Writer


class Renamer:
    def __init__(self, repository: Repository, package: str = "") -> None:
        self._repository, self._package = repository, package
        self._folders = paths.folders_of(package)

    @cached_property
    def _writer(self) -> Writer:
        writer = Writer(self._repository, lambda _: None, commit=False)
        writer.agent = None  # a merge's own note is the same whoever makes the merge
        return writer

    def assign_paths(self, lineages: list[Lineage]) -> dict[Lineage, str]:
        """Give each thread a path that no other has."""
        claims = [(lineage, version) for lineage in lineages for version in lineage.current]
        wanted = {(lineage, version.path) for lineage, version in claims}
        contested = {path for _, path in wanted}
        if len(wanted) > min(len(lineages), len(contested)):
            claims = self._by_priority(claims, contested)
        new_paths: dict[Lineage, str] = {}
        for lineage, version in claims:
            if lineage not in new_paths and version.path not in new_paths.values():
                new_paths[lineage] = version.path
        for lineage, _ in claims:
            if lineage not in new_paths:
                new_paths[lineage] = self._new_path(lineage, {*new_paths.values(), *contested})
        return new_paths

    def moved(self, document: Document, path: str, *, with_note: bool) -> Document:
        """The thread as it reads at another path."""
        old = document.thread.id
        if path == document.thread.path:
            return document
        document = parse_file(path, document.with_id(paths.id_of(path)))
        if not with_note:
            return document
        message = f"Renamed from {old} in a merge."
        links = {RENAMED_FROM: old}
        if traits_of(document.thread).ids_are_numbered:
            # If two files ended alike, plain git could put an append to one in the other.
            links["fingerprint"] = fingerprint(document.thread)
        note = self._writer.entry(document.thread, "note", message, **links)
        return parse_file(path, document.apply(Edit(note)))

    def _by_priority(
        self, claims: list[tuple[Lineage, ThreadVersion]], contested: set[str]
    ) -> list[tuple[Lineage, ThreadVersion]]:
        refs = default_refs(self._repository)
        operation = operation_in_progress(self._repository)
        if operation == "rebase":  # the local branch may be the one that is being replayed
            refs = [ref for ref in refs if ref != self._branch_being_rebased()]
        landed = [self._threads_at([ref], contested) for ref in refs]

        def priority(claim: tuple[Lineage, ThreadVersion]) -> tuple[object, ...]:
            lineage, version = claim
            return (
                [
                    not any(
                        one.thread.path == version.path and lineage.holds(one.thread) for one in on
                    )
                    for on in landed
                ],
                version.origin != UNCONFLICTED,
                # Two clones that merge each other must agree, so a merge cannot prefer "ours".
                operation != "merge" and version.origin != OURS,
                times.instant(version.thread.opened),
                repr(identity(version.thread)),
                paths.id_order(version.thread.id),
            )

        return sorted(claims, key=priority)

    def _branch_being_rebased(self) -> str | None:
        for folder in ("rebase-merge", "rebase-apply"):
            location = os.path.join(self._repository.git_dir, folder, "head-name")
            if os.path.isfile(location):
                with open(location, "rb") as file:
                    return os.fsdecode(file.read()).strip()
        return None

    def _threads_at(self, commits: Iterable[str], wanted: set[str]) -> list[Document]:
        files = thread_files(self._repository, commits, *self._folders)
        return readable_threads(self._repository, (file for file in files if file[0] in wanted))

    def _new_path(self, lineage: Lineage, taken: set[str]) -> str:
        def is_free(path: str) -> bool:
            return path not in taken and not os.path.lexists(self._repository.path(path))

        thread = lineage.current[0].thread
        if not traits_of(thread).ids_are_numbered:
            # Derived from the thread, so that every clone gives it the same name.
            name = thread.id
            while not is_free(path := paths.path_of(name, kt=False, package=self._package)):
                name += f"-{fingerprint(thread)}"
            return path
        # Reuse the number that another branch gave this thread, if there is one.
        files = thread_files(self._repository, tips(self._repository).values(), *self._folders)
        unused = sorted(file for file in files if paths.is_kt(file[0]) and is_free(file[0]))
        for document in readable_threads(self._repository, unused):
            if lineage.holds(document.thread):
                return document.thread.path
        used = {
            *taken,
            *(path for path, _ in files),
            *thread_paths(self._repository, *self._folders),
        }
        numbers = (paths.kt_number(path) or 0 for path in used if paths.is_kt(path))
        number = max(next_kt_number(self._repository), max(numbers, default=0) + 1)
        return paths.path_of(paths.kt_id(number), kt=True, package=self._package)
