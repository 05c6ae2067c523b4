"""Working out what each thread file of a merge should hold. Nothing here writes."""

from collections.abc import Mapping
from functools import partial

from gitthreads.branches.identity import fingerprint, former_names, is_edit, written_entries
from gitthreads.branches.merge.text import Merged, TextMerge
from gitthreads.branches.merge.threads import merge_threads
from gitthreads.branches.reconcile.id_collisions import Renamer
from gitthreads.branches.reconcile.lineage import THEIRS, UNCONFLICTED, Lineage, sort_into_lineages
from gitthreads.branches.reconcile.renamed import renamed_threads
from gitthreads.errors import FileError
from gitthreads.formats.document import Document
from gitthreads.git.changes import commits_touching
from gitthreads.git.refs import resolve_commit
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.conflicts import Stages, merge_bases
from gitthreads.store import paths
from gitthreads.store.fragments.applying import parse_file
from gitthreads.threads.elsewhere.committed import readable_threads, thread_files, try_parse


class MergePlan:
    """`results` are the files to write, with their stages; `unresolved` the rest, with causes."""

    def __init__(
        self,
        repository: Repository,
        conflicted: Mapping[str, Stages],
        bases: list[str],
        theirs: str,
        skipped: set[str],
        package: str = "",
    ) -> None:
        """`bases` and `theirs` are the merge's commits, if known; `skipped` is not touched.

        A plan is for the threads of one package, or of the root: each has ids of its own.
        """
        self._repository = repository
        self._bases, self._theirs = bases, theirs
        self._folders = paths.folders_of(package)
        self._renamer = Renamer(repository, package)
        self.results: dict[str, tuple[Merged, Stages]] = {}
        self.renamed: list[tuple[str, str, str]] = []
        self.unresolved: dict[str, str] = {}
        self.remarks: dict[str, tuple[str, ...]] = {}
        parsed = {path: self._parse(path, stages) for path, stages in conflicted.items()}
        readable = {path: stages for path, stages in parsed.items() if path not in self.unresolved}
        staged = [one for stages in readable.values() for one in stages if one]
        unconflicted = renamed_threads(repository, self._folders, {*conflicted, *skipped}, staged)
        lineages = sort_into_lineages(readable, unconflicted, partial(is_edit, repository))
        lineages = self._mergeable(lineages, conflicted)
        new_paths = self._renamer.assign_paths(lineages)
        for lineage, path in new_paths.items():
            self._merge(lineage, path, new_paths)
        emptied = {*readable, *(path for lineage in lineages for path in lineage.paths)}
        self.removed = emptied - self.results.keys() - self.unresolved.keys()

    def _parse(self, path: str, stages: Stages) -> list[Document | None]:
        documents: list[Document | None] = []
        for which, data in zip(("the common ancestor", "ours", "theirs"), stages, strict=True):
            # With several ancestors, the base is git's merge of them and may not be valid.
            unusable = data is None or (not documents and len(self._bases) > 1)
            found = None if unusable else try_parse(path, data)
            if isinstance(found, FileError):
                self.unresolved[path], found = f"{which} does not parse: {found.message}", None
            documents.append(found)
        if not any(stages):
            self.unresolved[path] = "a side is a symbolic link, or empty"
        return documents

    def _mergeable(
        self, lineages: list[Lineage], conflicted: Mapping[str, Stages]
    ) -> list[Lineage]:
        """Leave out threads that one side deleted, and those that share a file with them."""
        blocked: set[str] = set()
        for lineage in lineages:
            if len(lineage.current) == 1 and lineage.current[0].origin != UNCONFLICTED:
                only = lineage.current[0]
                earlier = self._versions_at(self._bases, lineage) if len(self._bases) > 1 else []
                side = "HEAD" if only.origin == THEIRS else self._theirs
                # They removed a second copy of the thread, and have it under another id.
                if only.origin != THEIRS and side and self._versions_at([side], lineage):
                    continue
                if lineage.base or (earlier and not self._versions_at([side], lineage)):
                    blocked |= lineage.paths
                    self.unresolved[only.path] = (
                        "one side changed a thread that the other does not have"
                    )
        while tied := [one for one in lineages if not blocked.isdisjoint(one.paths)]:
            blocked = blocked.union(*(lineage.paths for lineage in tied))
            lineages = [lineage for lineage in lineages if lineage not in tied]
        for path in blocked & conflicted.keys():
            self.unresolved.setdefault(path, "it shares a thread with another conflicted file")
        return [lineage for lineage in lineages if lineage.current]

    def _merge(self, lineage: Lineage, path: str, new_paths: Mapping[Lineage, str]) -> None:
        renamer = self._renamer
        noted = {name for one in lineage.current for name in former_names(one.thread)}
        documents = []
        for version in lineage.current:
            old = version.thread.id
            documents.append(renamer.moved(version.document, path, with_note=old not in noted))
            if version.path != path:
                noted.add(old)
                self.renamed.append((old, paths.id_of(path), version.thread.title))
        bases, sides = self._commits(lineage) if len(documents) > 1 else ([], [])
        ancestors = [lineage.base] if lineage.base else self._versions_at(bases, lineage)
        ancestors = [renamer.moved(one, path, with_note=False) for one in ancestors]
        result, stages = self._merge_all(None, ancestors, path)
        if isinstance(result, Merged):
            self.unresolved |= dict.fromkeys(lineage.paths, "its common ancestors disagree")
            return
        result, stages = self._merge_all(result, documents, path)
        if isinstance(result, Document):
            lost = {entry for one in documents for entry in written_entries(one.thread)}
            lost -= set(result.thread.entries)
            for side in sides if lost else ():
                copies = self._versions_at([side], lineage)
                lost &= {entry for one in copies for entry in one.thread.entries}
            if lost and sides:  # not removed: a second copy of the thread never had them
                result, stages = self._merge_all(None, documents, path)
        if isinstance(result, Document):
            others = (one for other in new_paths if other is not lineage for one in other.versions)
            days = {version.thread.created for version in others if version.path == path}
            if result.thread.created in days:
                result = Merged(result.with_fingerprint(fingerprint(result.thread)))
            else:
                result = Merged(result.source.data)
        assert result is not None
        self.results[path] = (result, stages)

    def _merge_all(
        self, base: Document | None, documents: list[Document], path: str
    ) -> tuple[Document | Merged | None, Stages]:
        """Merge the documents in turn. A conflict comes with the stages that caused it."""
        parse = partial(parse_file, path)
        merged = documents[0] if documents else None
        for document in documents[1:]:
            assert merged is not None
            stages = (base.source.data if base else None, merged.source.data, document.source.data)
            result = merge_threads(base, merged, document, parse, TextMerge(stages))
            self.remarks[path] = result.remarks
            if result.conflict:
                return result, stages
            merged = parse(result.data)
        return merged, ()

    def _commits(self, lineage: Lineage) -> tuple[list[str], list[str]]:
        """The common ancestors, and the two sides. After a merge, history says what they were."""
        repository = self._repository
        if self._bases:
            return self._bases, ["HEAD", self._theirs]
        if lineage.base or len(lineage.paths) != 2 or not resolve_commit(repository, "HEAD"):
            return [], []
        last = [commits_touching(repository, path, "-1", "HEAD") for path in lineage.paths]
        sides = [found[0] for found in last if found]
        return (merge_bases(repository, *sides), sides) if len(sides) == 2 else ([], [])

    def _versions_at(self, commits: list[str], lineage: Lineage) -> list[Document]:
        """The thread in these commits, under any id that it is known to have had."""
        ids = lineage.names
        files = (
            one
            for one in thread_files(self._repository, commits, *self._folders)
            if paths.id_of(one[0]) in ids
        )
        found = readable_threads(self._repository, files)
        return [document for document in found if lineage.holds(document.thread)]
