"""`reconcile`: merges the files that git left conflicted, and separates colliding ids."""

import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from gitthreads.branches.identity import written_entries
from gitthreads.branches.merge.by_file_type import merge
from gitthreads.branches.merge.duplicate_lines import without_doubled_entries, without_doubled_lines
from gitthreads.branches.merge.text import Merged, TextMerge
from gitthreads.branches.reconcile.conflicted import (
    FRAGMENTS,
    fragments_would_help,
    in_work_tree,
    is_resolved_by_hand,
    merged_by_lines,
    without_false_renames,
)
from gitthreads.branches.reconcile.fragments import remove_returned, resolve_fragment
from gitthreads.branches.reconcile.plan import MergePlan
from gitthreads.branches.reconcile.rebase_losses import lost_by_rebase
from gitthreads.branches.reconcile.renamed import waits_that_name
from gitthreads.branches.redact.past_redactions import redacted_again
from gitthreads.branches.report.changes import Changes
from gitthreads.errors import FileError, GitthreadsError, UsageError
from gitthreads.git.changes import IN_WORK_TREE
from gitthreads.git.clone import is_tracked
from gitthreads.git.merge_base import find_base
from gitthreads.git.refs import operation_in_progress, read_at, resolve_commit
from gitthreads.git.repository import Repository, confined
from gitthreads.git.work_tree.conflicts import (
    Stages,
    mark_conflicted,
    merge_in_progress,
    merging_heads,
    stage,
    unmerged,
)
from gitthreads.index.database import forget
from gitthreads.ledger.file.lock import LedgerLock
from gitthreads.model import Problem
from gitthreads.store import paths
from gitthreads.store.atomic_write import write_if_unchanged
from gitthreads.store.fragments.folder import FOLDER
from gitthreads.store.fragments.orphans import follow_moves
from gitthreads.store.ledger_location import ledger_path, versioned
from gitthreads.store.packages import every_folder
from gitthreads.store.updating import update_file, wait_for_git
from gitthreads.system.lock import WriteLock
from gitthreads.threads.write import learnings
from gitthreads.threads.write.index_json import is_kept_current, is_wanted, write_indexes

_BY_HAND = "edit the file to resolve it, then run `gitthreads reconcile` again"


@dataclass
class Reconciliation:
    """`renamed` has (old id, new id, title). `conflicts` are the files left for a person."""

    operation: str | None
    staged: list[str] = field(default_factory=list)
    renamed: list[tuple[str, str, str]] = field(default_factory=list)
    conflicts: list[Problem] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, object]:
        return {
            "mended": self.staged,
            "renamed": [
                {"from": old, "to": new, "title": title} for old, new, title in self.renamed
            ],
            "conflicts": [problem.to_json() for problem in self.conflicts],
            "warnings": self.warnings,
        }


def reconcile(repository: Repository) -> Reconciliation:
    """Merge and stage what can be merged. It commits nothing, and is safe to repeat."""
    wait_for_git(repository)
    return _Reconciler(repository).run()


class _Reconciler:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._result = Reconciliation(operation_in_progress(repository))
        self._to_mark: dict[str, Stages] = {}
        self._ledger = ledger_path(repository)
        self._folders = every_folder(repository)
        under = [*self._folders, *versioned(self._ledger)]
        self._unmerged = unmerged(repository, *under, *learnings.PATHS)
        self._bases, self._theirs = bases, theirs = merge_in_progress(repository) or ([], "")
        # Every file to merge again: git's conflicts, and what it merged without understanding.
        self._files = dict(self._unmerged)
        if bases:
            self._files = merged_by_lines(repository, bases[0], theirs, under) | self._files
            self._files |= without_false_renames(repository, self._files, bases, theirs)

    def run(self) -> Reconciliation:
        repository, result = self._repository, self._result
        if result.operation is None and not self._files:
            self._restore_rebase_losses()
        if self._ledger in self._files:
            with LedgerLock(repository, self._ledger).held():
                if self._is_untouched(self._ledger):
                    self._merge_ledger(self._ledger)
        elif versioned(self._ledger):
            self._remove_duplicate_lines(self._ledger)
        with WriteLock(repository.root):
            self._merge_threads()
            for path in filter(self._is_untouched, sorted(self._files.keys() & learnings.PATHS)):
                self._merge_learnings(path)
            if result.operation is None:
                self._remove_duplicate_entries()
            if result.renamed:
                self._follow_renames()
            self._update_indexes()
        self._merge_fragments()
        if fragments_would_help(repository, self._unmerged):
            result.advice.append(FRAGMENTS)
        result.staged = sorted(set(result.staged))
        stage(repository, result.staged)
        mark_conflicted(repository, self._to_mark)
        result.warnings += [
            f"the wait {wait} names {old}; if it means {new}, edit its predicate"
            for old, new, _ in result.renamed
            for wait in waits_that_name(repository, old)
        ]
        return result

    def _merge_fragments(self) -> None:
        repository, result = self._repository, self._result
        undecided = {problem.path for problem in result.conflicts}
        before = len(result.staged)
        for path, stages in unmerged(repository, FOLDER).items():
            try:
                result.staged += resolve_fragment(repository, path, stages)
            except GitthreadsError as error:
                self._report_conflict(path, error.message, error.hint)
        with WriteLock(repository.root):
            result.staged += remove_returned(repository)
            written = result.staged[before:]
            result.staged[before:] = [
                one for one in written if one not in undecided and not os.path.isabs(one)
            ]
            for threads in {paths.folder_of(one) for one in written if paths.is_thread_path(one)}:
                if is_wanted(repository, threads):
                    result.staged += write_indexes(repository, threads)
        if written:
            forget(repository)

    def _follow_renames(self) -> None:
        for old, new in follow_moves(self._repository):
            if is_tracked(self._repository, old):
                self._result.staged += [old, new]

    def _is_untouched(self, path: str) -> bool:
        """Whether the file is as git left it. One that was resolved by hand is only staged."""
        try:
            stages = self._unmerged.get(path)
            if stages is None or not is_resolved_by_hand(self._repository, path, stages):
                return True
            self._result.staged.append(path)
        except GitthreadsError as error:
            self._report_conflict(path, error.message, error.hint)
        return False

    def _merge_threads(self) -> None:
        threads = filter(paths.is_thread_path, sorted(self._files))
        untouched = list(filter(self._is_untouched, threads))
        for package in sorted({paths.package_of(f"{one}/") for one in self._folders}):
            own = (path for path in untouched if paths.package_of(path) == package)
            self._merge_package(package, {path: self._files[path] for path in own})

    def _merge_package(self, package: str, files: Mapping[str, Stages]) -> None:
        skipped = {problem.path for problem in self._result.conflicts}
        heads = merging_heads(self._repository)
        safe = {path: redacted_again(self._repository, path, files[path], heads) for path in files}
        plan = MergePlan(self._repository, safe, self._bases, self._theirs, skipped, package)
        # New files first: if this is cut short, no thread is missing from the work tree.
        for path in sorted(plan.results, key=lambda path: path in files):
            self._save(path, *plan.results[path])
        for path in plan.removed:
            if os.path.lexists(self._repository.path(path)):
                os.unlink(self._repository.path(path))
            self._result.staged.append(path)
        for path, cause in plan.unresolved.items():
            if any(files.get(path, ())) and path not in self._unmerged:
                both = TextMerge((None, *files[path][1:])).side_by_side(cause)
                self._save(path, both, files[path])
            else:
                self._report_conflict(path, cause)
        self._result.renamed += list(dict.fromkeys(plan.renamed))
        for path, remarks in plan.remarks.items():
            self._result.warnings += [f"{path}: {remark}" for remark in remarks]

    def _merge_learnings(self, path: str) -> None:
        base, ours, theirs = stages = self._files[path]
        if ours is None or theirs is None:
            self._report_conflict(path, "one side changed it, and the other has no such file")
        else:
            self._save(path, merge(base or b"", ours, theirs, path), stages)

    def _merge_ledger(self, path: str) -> None:
        stages = self._files[path]
        base, ours, theirs = (data and without_doubled_lines(data, path) for data in stages)
        if ours is None or theirs is None:
            self._report_conflict(path, "one side changed the ledger, and the other has none")
            return
        if len(self._bases) > 1:  # git's merge of several ancestors may have conflict markers
            base = b""
            for commit in self._bases:
                data = without_doubled_lines(read_at(self._repository, commit, path) or b"", path)
                base = merge(b"", base, data, path).data
        self._save(path, merge(base or b"", ours, theirs, path), stages)

    def _restore_rebase_losses(self) -> None:
        repository = self._repository
        for path, base, theirs in lost_by_rebase(repository):
            is_ledger = path == self._ledger
            with LedgerLock(repository, path).held() if is_ledger else WriteLock(repository.root):
                ours = in_work_tree(repository, path)
                if ours and not (merged := merge(base, ours, theirs, path)).conflict:
                    self._save(path, merged, (), ours)

    def _remove_duplicate_lines(self, ledger: str) -> None:
        def without_duplicates(data: bytes | None) -> bytes | None:
            return data and without_doubled_lines(data, ledger)

        # A sound ledger needs no lock, which another tool may be holding.
        read = in_work_tree(self._repository, ledger)
        if without_duplicates(read) == read:
            return
        with LedgerLock(self._repository, ledger).held():
            location = confined(self._repository, ledger)
            if update_file(
                self._repository, location, ledger, without_duplicates, already_read=read
            ):
                self._result.staged.append(ledger)

    def _remove_duplicate_entries(self) -> None:
        """Only in the threads that this branch changed, as `verify` reports."""
        try:
            base = find_base(self._repository, None).first
        except UsageError:
            base = resolve_commit(self._repository, "ORIG_HEAD")
        changes = Changes(self._repository, base, IN_WORK_TREE)
        for old, new in changes.threads:
            document = changes.documents[new.path] if new else None
            document = document and (document.unfolded or document)
            allowed = Counter(written_entries(old))
            if document and (data := without_doubled_entries(document, allowed)):
                self._save(document.thread.path, Merged(data), (), document.source.data)

    def _update_indexes(self) -> None:
        merged = map(paths.folder_of, [*self._unmerged, *self._result.staged])
        for folder in dict.fromkeys([*paths.FOLDERS, *merged]):
            path = paths.index_path(folder)
            if path in self._unmerged or is_kept_current(self._repository, folder):
                try:
                    if write_indexes(self._repository, folder) or path in self._unmerged:
                        self._result.staged.append(path)
                except FileError as error:
                    self._report_conflict(path, error.message, error.hint)

    def _save(self, path: str, merged: Merged, stages: Stages, read: bytes | None = None) -> None:
        """`read` is the file that `merged` was made from, if it came from the work tree."""
        found = read or in_work_tree(self._repository, path)
        current = found or b""
        data = merged.data
        # The stages lack the line ends that git gave the file on checkout.
        if b"\r" not in data and 0 < current.count(b"\r\n") == current.count(b"\n"):
            data = data.replace(b"\n", b"\r\n")
        if data != current:
            write_if_unchanged(confined(self._repository, path), data, found, path)
        if merged.conflict:
            self._report_conflict(path, merged.conflict)
            if list(stages) != list(self._unmerged.get(path, ())):
                self._to_mark[path] = stages
        elif data != current or path in self._unmerged:
            self._result.staged.append(path)

    def _report_conflict(self, path: str, cause: str, hint: str | None = None) -> None:
        self._result.conflicts.append(Problem(path, None, cause, hint or _BY_HAND))
