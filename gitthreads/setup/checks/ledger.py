"""Checks on the ledger, the rules and agents.toml."""

import os
from collections.abc import Iterator

from gitthreads.config.agents_toml import FILE_NAME, SettingsFile, read_threshold, settings_files
from gitthreads.errors import GitthreadsError
from gitthreads.git.default_branch import UNKNOWN, how_to_tell, landed_ref
from gitthreads.git.refs import read_at, resolve_commit, short_ref
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.ledger import Ledger
from gitthreads.ledger.prompt import count_unlanded
from gitthreads.review.reviewers import declared_in
from gitthreads.rules.binding import NOT_CHECKED
from gitthreads.rules.rulebook import read_rulebook
from gitthreads.setup.checks.finding import Finding, from_error
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.sources import threads
from gitthreads.text import plural


def ledger_file(snapshot: Snapshot) -> Iterator[Finding]:
    repository, path = snapshot.repository, snapshot.ledger
    ledger = Ledger(repository)
    if os.path.lexists(repository.path(f"{path}.lock")):
        cause, hint = "writers wait while this lock is there", "run `gitthreads ledger reclaim`"
        yield Finding("ledger", "warning", cause, hint, f"{path}.lock", fix=ledger.reclaim)
    remarks: list[str] = []
    ledger.notify = remarks.append
    ledger.checklist()  # raises if the ledger is malformed, hidden or over its budget
    for cause, _, hint in [remark.partition("; ") for remark in remarks]:
        yield Finding("ledger", "warning", cause, hint, path)
    if snapshot.has_ledger:
        for line in ledger.verify().stray_lines:
            cause = "reads as a hit, but is outside the markers and is not counted"
            yield Finding("ledger", "warning", cause, "move it between them", path, line)
    if os.path.isabs(path):
        return
    if branch := landed_ref(repository):
        ledger.checklist(base=short_ref(branch))  # prompts get their rules from there
    count = count_unlanded(repository)
    if count and not branch and resolve_commit(repository, "HEAD"):
        cause = f"other clones lack {plural(count, 'rule')}: {UNKNOWN}"
        yield Finding("ledger", "warning", cause, how_to_tell(repository), path)
    elif count:
        cause = f"other clones lack {plural(count, 'rule')} not yet on the default branch"
        yield Finding("ledger", "warning", cause, "commit the ledger, and merge it there", path)


def rule_checks(snapshot: Snapshot) -> Iterator[Finding]:
    for path, line, cause, hint in read_rulebook(Index(snapshot.repository, threads)).troubles:
        if NOT_CHECKED in cause:  # other checks name the files that cannot be read
            yield Finding("rules", "error", cause, hint or "", path, line)


def settings(snapshot: Snapshot) -> Iterator[Finding]:
    for read in (read_threshold, _work_tree_reviewers, _default_branch_reviewers):
        try:
            read(snapshot.repository)
        except GitthreadsError as error:
            yield from_error("agents.toml", error)


def _work_tree_reviewers(repository: Repository) -> None:
    declared_in(list(settings_files(repository)))


def _default_branch_reviewers(repository: Repository) -> None:
    """`pr` prefers the default branch's file. GitHub is not asked for one that the clone lacks."""
    branch = landed_ref(repository)
    if branch and (data := read_at(repository, branch, FILE_NAME)):
        declared_in([SettingsFile(data, f"{short_ref(branch)}:{FILE_NAME}")])
