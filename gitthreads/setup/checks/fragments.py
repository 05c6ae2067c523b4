"""Checks on fragments, and on conflicts that they would have prevented."""

from collections.abc import Iterator
from dataclasses import replace

from gitthreads.branches.reconcile.conflicted import FRAGMENTS, fragments_would_help
from gitthreads.branches.report.reverts import unreverted
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.conflicts import merging_heads, unmerged
from gitthreads.git.work_tree.status import changed_paths, ignoring_rule
from gitthreads.setup.checks.finding import Finding, from_error
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.store import paths
from gitthreads.store.fragments import folder
from gitthreads.store.fragments.orphans import follow_moves
from gitthreads.store.ledger_location import versioned
from gitthreads.store.sparse import hidden_fragments_notice
from gitthreads.text import plural
from gitthreads.threads.write import learnings


def fragments(snapshot: Snapshot) -> Iterator[Finding]:
    repository = snapshot.repository
    for error in snapshot.fragment_errors:
        is_stray = error.message == folder.no_thread("").message
        fix = snapshot.locked(follow_moves) if is_stray else None
        yield replace(from_error("fragments", error), fix=fix)
    if notice := hidden_fragments_notice(repository):
        cause, _, hint = notice.partition("; ")
        yield Finding("sparse", "error", cause, hint)
    if folder.is_on(repository):
        yield from _outside_git(repository)
        for path, cause, hint in unreverted(repository, *merging_heads(repository)):
            yield Finding("reverted", "warning", cause, hint, path)
        return
    ledger = versioned(snapshot.ledger)
    conflicts = unmerged(repository, *paths.FOLDERS, *ledger, *learnings.PATHS)
    if fragments_would_help(repository, conflicts):
        cause, _, hint = FRAGMENTS.partition("; ")
        yield Finding("fragments", "warning", cause, hint)


def _outside_git(repository: Repository) -> Iterator[Finding]:
    if rule := ignoring_rule(repository, f"{folder.FOLDER}/a.txt"):
        cause = f"`{rule[2]}` keeps fragments out of git, so they are never committed"
        yield Finding("ignored", "error", cause, "run `gitthreads init`", rule[0], rule[1])
    changed = changed_paths(repository, folder.FOLDER)
    hint = "run `gitthreads commit`"
    if changed.get(folder.SWITCH) == "??":
        cause = "is not committed, so other clones do not write fragments"
        yield Finding("uncommitted", "warning", cause, hint, folder.SWITCH)
    if count := sum(map(folder.is_fragment_path, changed)):
        cause = f"{plural(count, 'uncommitted fragment')}: no other clone has them"
        yield Finding("uncommitted", "warning", cause, hint)
