"""Ending a run: return to the starting branch, even if the summary cannot be read in full."""

from collections.abc import Callable
from typing import TypeVar

from gitthreads.errors import GitthreadsError
from gitthreads.git.default_branch import find_default_branch
from gitthreads.git.refs import current_branch, position, short_ref
from gitthreads.git.repository import Repository
from gitthreads.github.client import GitHub
from gitthreads.ledger.operations import Ledger
from gitthreads.review import verdict
from gitthreads.review.branch import require_clean, switch_to
from gitthreads.review.errors import CheckoutError, NoReviewersError, NotOpenError
from gitthreads.review.reviewers import Reviewers, as_review_settings, read_reviewers
from gitthreads.review.round.receipts import Receipts
from gitthreads.review.summary import Summary, last_dispositions, round_rows
from gitthreads.review.threads import Remaining, read_threads

_Result = TypeVar("_Result")


def end_run(
    github: GitHub, ledger: Ledger, receipts: Receipts, number: int, reason: str | None
) -> Summary:
    repository, run = ledger.repository, receipts.read(number)
    warnings: list[str] = []
    failures: list[GitthreadsError] = []

    def attempt(read: Callable[[], _Result]) -> _Result | None:
        try:
            with as_review_settings():
                return read()
        except GitthreadsError as error:
            failures.append(error)
            return None

    # Both are read from the pull request's branch, before it is left.
    stats = attempt(lambda: ledger.stats(pr=number))
    reviewers = attempt(lambda: read_reviewers(repository, github))
    is_back = not run or not run.start or _go_back(repository, run.start, run.base, warnings)
    remaining, ended = None, None
    if reviewers:
        remaining = attempt(lambda: Remaining.among(read_threads(github, number, reviewers)))
    stopped = run.stopped if run else None
    if reviewers and remaining and not reason:
        ended = attempt(lambda: _why_it_ended(github, number, reviewers, stopped))
    if run and is_back:
        receipts.discard()
    rounds = run.rounds if run else []
    return Summary(
        number,
        round_rows(rounds),
        *last_dispositions(rounds),
        remaining,
        stats,
        reason or ended or stopped or "unknown",
        current_branch(repository),
        warnings,
        list({str(failure): failure for failure in failures}.values()),
    )


def _why_it_ended(github: GitHub, number: int, reviewers: Reviewers, stopped: str | None) -> str:
    """Reads the verdict again, because a stored "clean" may be out of date."""
    try:
        now = verdict.observe(github, number, reviewers)
    except (NotOpenError, NoReviewersError) as error:
        return error.message
    if now.state == "clean":
        return f"clean at {now.head[:7]}"
    return stopped or f"stopped at {now.head[:7]}: {now.reason}"


def _go_back(repository: Repository, start: str, base: str, warnings: list[str]) -> bool:
    if start == position(repository):
        return True
    here = current_branch(repository)
    try:
        require_clean(repository)
    except CheckoutError as error:
        warnings.append(f"stayed on {here or 'this commit'}, because {error}")
        return False
    started_on = short_ref(start)
    targets = [(started_on,) if start.startswith("refs/") else ("--detach", start)]
    targets.append(("--", base))
    if default := find_default_branch(repository):
        targets.append((default.name,))
    refusals = []
    for target in targets:
        try:
            switch_to(repository, *target)
        except CheckoutError as error:
            refusals.append(error.message)
        else:
            if refusals:
                warnings.append(f"went to {target[-1]}, not {started_on}: {refusals[0]}")
            return True
    warnings.append(f"stayed on {here or 'this commit'}: {refusals[0]}")
    return False
