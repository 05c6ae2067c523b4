"""A round's changes to the ledger: try them on a copy, then record, promote and commit."""

import os
import tempfile
from typing import NamedTuple

from gitthreads import times
from gitthreads.errors import CommitError, not_committed
from gitthreads.git.clone import is_tracked
from gitthreads.git.refs import is_ancestor, resolve_commit
from gitthreads.git.work_tree.status import ignoring_rule
from gitthreads.ledger import errors as refusals
from gitthreads.ledger.analysis.counting import first_hits
from gitthreads.ledger.file import grammar, storage
from gitthreads.ledger.file.entries import LedgerHit
from gitthreads.ledger.operations import Ledger
from gitthreads.review.errors import CheckoutError
from gitthreads.review.round.plan import Plan
from gitthreads.store.atomic_write import write_file
from gitthreads.text import one_line

_RETRY_HINT = (
    "fix the error, then run `gitthreads pr settle` with the same plan; nothing has been resolved"
)


class Lessons(NamedTuple):
    """What a plan adds to the ledger, and the classes that will still be due a rule."""

    hits: list[LedgerHit]
    rules: dict[str, str]
    due: list[str]
    warnings: list[str]


def try_on_copy(ledger: Ledger, plan: Plan, pr: int, tip: str, faults: list[str]) -> Lessons:
    """Apply the plan to a copy, so that the ledger validates it. Adds to `faults`."""
    _require_pushable(ledger)
    recorded = {hit.thread: hit for hit in ledger.hits()}
    hits = _planned_hits(ledger, plan, pr, tip, faults)
    warnings: list[str] = []
    new_hits, new_rules = [], {}
    with tempfile.TemporaryDirectory() as folder:
        copy = Ledger(ledger.repository, os.path.join(folder, "patterns.md"))
        copy.notify = warnings.append
        if data := storage.read_ledger(ledger.repository, ledger.path):
            write_file(copy.path, data)
        for hit in hits:
            if old := recorded.get(hit.thread):
                if (old.class_name, old.fix[:7]) != (hit.class_name, hit.fix[:7]):
                    was = f"{old.class_name}, fixed in {old.fix[:7]}"
                    warnings.append(f"{hit.thread} stays recorded as {was}")
                continue
            try:
                added = copy.record(
                    hit.class_name,
                    hit.site,
                    pr,
                    fix=hit.fix,
                    thread=hit.thread,
                    summary=hit.summary,
                )
            except refusals.RefusedValueError as error:
                faults.append(f"{hit.thread}: {error.message}")
                continue
            new_hits.append(added.hit)
            warnings += added.warnings
        for name, text in plan.rules.items():
            try:
                new_rules[name] = copy.promote(name, text, commit=False).rule.text
            except refusals.AlreadyPromotedError as error:
                if (name, text.strip()) not in ledger.checklist():
                    faults.append(f"{error.message}, in other words")
            except (refusals.BelowThresholdError, refusals.RefusedValueError) as error:
                faults.append(f"the rule for {one_line(name, 60)}: {error.message}")
        return Lessons(new_hits, new_rules, [row.class_name for row in copy.due()], warnings)


def commit_lessons(ledger: Ledger, lessons: Lessons) -> list[str]:
    """One commit for the hits and one for each rule, beginning with what a killed run left."""
    ledger.record_all(lessons.hits)
    try:
        commits = [ledger.commit()]
        commits += [ledger.promote(name, text).commit for name, text in lessons.rules.items()]
    except CommitError as error:
        raise CommitError(error.message, hint=_RETRY_HINT) from error
    return [commit for commit in commits if commit]


def require_committed(ledger: Ledger, plan: Plan, commit: str) -> None:
    """Read the commit itself: a hook or an index flag can silently leave a change out of it."""
    data = storage.read_ledger_at(ledger.repository, commit, ledger.path)
    document = grammar.parse(data, f"{commit[:7]}:{ledger.path}")
    missing = {decision.id for decision in plan.threads if decision.is_fix}
    missing -= {hit.thread for hit in document.hits}
    missing |= plan.rules.keys() - {rule.class_name for rule in document.rules}
    if missing:
        raise not_committed(
            f"git did not commit the line for {min(missing)}",
            path=ledger.path,
            hint=f"check the hooks and `git ls-files -v` for this file; {_RETRY_HINT}",
        )


def unpushed_hits(ledger: Ledger, pr: int, head: str) -> list[str]:
    """The pull request's hits that its head lacks, such as one recorded without a thread."""
    data = storage.read_ledger_at(ledger.repository, head, ledger.path)
    pushed = {hit.thread for hit in grammar.scan(data, ledger.path).hits}
    return [hit.thread for hit in ledger.hits() if hit.pr == pr and hit.thread not in pushed]


def count_round(ledger: Ledger, threads: list[str]) -> tuple[int, int]:
    """How many of these threads' hits are in a recurring class, and how many began a class."""
    threshold, hits, ours = ledger.threshold().value, ledger.hits(), set(threads)
    recurring = {row.class_name for row in ledger.classes() if row.hits >= threshold}
    return (
        sum(hit.thread in ours and hit.class_name in recurring for hit in hits),
        sum(hit.thread in ours for hit in first_hits(hits)),
    )


def _planned_hits(
    ledger: Ledger, plan: Plan, pr: int, tip: str, faults: list[str]
) -> list[LedgerHit]:
    repository, today = ledger.repository, times.now().date().isoformat()
    fixes = [decision for decision in plan.threads if decision.is_fix]
    on_branch = {}
    for written in {decision.commit.lower() for decision in fixes}:
        commit = resolve_commit(repository, written)
        # A branch may be named like a commit.
        if commit and commit.startswith(written) and is_ancestor(repository, commit, tip):
            on_branch[written] = commit[:12]
    hits = []
    for one in fixes:
        if fix := on_branch.get(one.commit.lower()):
            hits.append(LedgerHit(one.class_name, one.site, fix, one.id, pr, today, one.summary))
        else:
            faults.append(f"{one_line(one.id, 60)}: commit {one.commit} is not on this branch")
    return hits


def _require_pushable(ledger: Ledger) -> None:
    if os.path.isabs(ledger.path):
        raise CheckoutError(
            "the ledger is outside the repository, so its hits cannot be pushed",
            path=ledger.path,
            hint="unset ADB_PATTERN_LEDGER, or name a file in the repository",
        )
    repository = ledger.repository
    if not is_tracked(repository, ledger.path) and (rule := ignoring_rule(repository, ledger.path)):
        raise CheckoutError(
            f"this rule makes git ignore {ledger.path}, so its hits cannot be pushed",
            path=rule[0],
            line=rule[1],
            hint="remove the rule, and commit that",
        )
