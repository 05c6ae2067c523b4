"""`ReviewLoop`: everything that `gitthreads pr` does."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, Self

from gitthreads.errors import GitthreadsError, UsageError
from gitthreads.git.refs import position, short_ref
from gitthreads.git.repository import Repository
from gitthreads.github.client import GitHub, Project
from gitthreads.ledger.errors import LockHeldError
from gitthreads.ledger.operations import Ledger
from gitthreads.review import errors, pulls, request, verdict
from gitthreads.review.branch import HeadBranch, require_clean
from gitthreads.review.pulls import infer_pull
from gitthreads.review.request import Request
from gitthreads.review.reviewers import Reviewers, as_review_settings, read_reviewers
from gitthreads.review.round.plan import Plan, raise_faults, skeleton
from gitthreads.review.round.receipts import Receipts
from gitthreads.review.round.settle import CheckedRound, Settlement
from gitthreads.review.summary import Summary, end_run
from gitthreads.review.threads import Findings, Remaining, read_findings, read_threads
from gitthreads.review.verdict import Verdict
from gitthreads.text import one_line
from gitthreads.times import parse_seconds

Progress = Callable[[str], None]
_SETTLE_PATIENCE_SECONDS = 180


class Begun(NamedTuple):
    """`start` is the branch, or the commit, that `end` goes back to."""

    pr: int
    branch: str
    head: str
    start: str
    warnings: list[str]

    def to_json(self) -> dict[str, object]:
        return self._asdict()


class ReviewLoop:
    """One pull request, by number or URL; by default the one that `infer` gives."""

    def __init__(
        self,
        repository: Repository,
        pr: int | str | None = None,
        *,
        ledger: str | os.PathLike[str] | None = None,
    ) -> None:
        self._repository = repository
        self._number: int | None = None
        self._project: Project | None = None
        if pr is not None:
            self._number, self._project = pulls.parse_reference(pr)
        self._github = GitHub(repository.root)
        self._ledger = Ledger(repository, ledger)
        self._ledger.notify = lambda _: None  # the plan's trial run has said it
        self._receipts = Receipts(repository)

    @classmethod
    def discover(
        cls, path: str | os.PathLike[str] | None = None, pr: int | str | None = None
    ) -> Self:
        """In the repository that holds the folder `path`, by default the current one."""
        return cls(Repository.discover(path), pr)

    def infer(self) -> int:
        """The number of the only open pull request, else the current branch's. Drafts count."""
        return infer_pull(self._repository, self._github)

    def observe(self) -> Verdict:
        """The verdict on the current head, read once."""
        reviewers = self._reviewers()
        reviewers.require_declared()
        found = verdict.observe(self._github, self._pr(), reviewers)
        if found.state in ("clean", "findings"):
            self._receipts.note_verdict(found.pr, found.head)
        return found

    def wait(
        self,
        *,
        interval: str | float = 30,
        max_secs: str | float = 1800,
        progress: Progress = lambda _: None,
    ) -> Verdict:
        """The first verdict that is not `pending`, or that one when the time is up."""
        interval = parse_seconds(interval, "the interval")
        max_secs = parse_seconds(max_secs, "the time limit")
        deadline = self._github.deadline = time.monotonic() + max_secs
        try:
            with self._recording_failure():
                found = verdict.wait(self.observe, interval, deadline, progress)
        finally:
            self._github.deadline = None
        if found.state == "pending":
            self._receipts.note_stop(found.pr, f"no verdict in {max_secs:g} s: {found.reason}")
        return found

    def begin(self) -> Begun:
        """Switch to the head branch. The first call of a run records the starting branch."""
        repository, warnings = self._repository, []
        self._check_settings()
        try:
            if self._ledger.reclaim():
                warnings.append("removed an abandoned lock on the ledger")
        except LockHeldError as held:
            warnings.append(str(held))
        require_clean(repository)
        pull = pulls.read_pull(self._github, self._pr()).require_open()
        branch = HeadBranch(repository, pull, self._github.project.host)
        with self._receipts.locked():
            old, run = self._receipts.read(), self._receipts.run_for(pull)
            if old and old.pr != run.pr:
                warnings.append(f"the run on #{old.pr} was never ended; its rounds are dropped")
            here = position(repository)
            start = run.start = run.start or here or f"refs/heads/{pull.base}"
            self._receipts.write(run)  # before the switch, so that a kill cannot lose the start
            try:
                branch.check_out()
            except GitthreadsError:
                if position(repository) == here:
                    self._receipts.write(old)
                raise
        return Begun(pull.number, pull.branch, pull.head, short_ref(start), warnings)

    def threads(self, *, unresolved: bool = False) -> Findings:
        """Every review thread, or `IncompleteRead`."""
        reviewers = self._reviewers()
        return read_findings(self._github, self._pr(), reviewers, unresolved)

    def remaining(self) -> Remaining:
        """The unresolved threads, counted from a fresh and complete read."""
        reviewers = self._reviewers()
        return Remaining.among(read_threads(self._github, self._pr(), reviewers))

    def plan(self) -> dict[str, object]:
        """A plan file's JSON with the unresolved threads and the due classes, to be filled in."""
        reviewers = self._reviewers()
        with as_review_settings():
            due = [row.class_name for row in self._ledger.due()]
        return skeleton(self._pr(), read_threads(self._github, self._pr(), reviewers), due)

    def settle(
        self, plan: Plan, *, dry_run: bool = False, progress: Progress = lambda _: None
    ) -> Settlement:
        """Check the plan, record and push its lessons, and only then reply and resolve."""
        raise_faults(plan.faults())
        if plan.pr and self._number not in (None, plan.pr):
            raise_faults([f"the plan is for #{plan.pr}, not #{self._number}"])
        self._number = self._number or (plan.pr and pulls.parse_reference(plan.pr)[0])
        reviewers = self._check_settings()

        def checked() -> CheckedRound:
            return CheckedRound(self._github, self._ledger, reviewers, self._pr(), plan)

        with self._github.waiting_out_limits(_SETTLE_PATIENCE_SECONDS, progress):
            if dry_run:
                return checked().preview()
            with self._recording_failure(), self._receipts.locked():
                return checked().carry_out(self._receipts, progress)

    def request_review(self, *, max_rounds: int | None = None) -> Request:
        """Ask each reviewer, unless it has been asked about this head or the cap is reached."""
        reviewers = self._reviewers()
        if max_rounds is not None:
            if type(max_rounds) is not int or max_rounds < 0:
                raise UsageError(f"the cap must be a whole number, 0 or more, not {max_rounds!r}")
            reviewers = reviewers._replace(max_rounds=max_rounds)
        reviewers.require_declared()
        with self._recording_failure(), self._receipts.locked():
            pull = pulls.read_pull(self._github, self._pr()).require_open()
            if run := self._receipts.read(pull.number):
                run.stopped = None
                run.close_round()
                self._receipts.write(run)
                last = run.rounds[-1] if run.rounds else None
                # Checked before "already asked", after which the loop would go on for ever.
                if last and last.reviewed == last.pushed == pull.head:
                    raise errors.NothingPushedError(
                        f"round {len(run.rounds)} pushed nothing, so there is nothing new to review"
                    )
            return request.request_review(self._github, pull, reviewers)

    def end(self, *, reason: str | None = None) -> Summary:
        """Go back to where `begin` started, and summarise the run. `reason` says why it ends."""
        reason = one_line(reason or "") or None
        if (run := self._receipts.read()) is None:
            return end_run(self._github, self._ledger, self._receipts, self._pr(), reason)
        if self._number not in (None, run.pr):
            raise UsageError(
                f"the run in progress is on #{run.pr}, not #{self._number}",
                hint="run `gitthreads pr end` without `--pr`",
            )
        with self._receipts.locked():
            return end_run(self._github, self._ledger, self._receipts, run.pr, reason)

    def _reviewers(self) -> Reviewers:
        return read_reviewers(self._repository, self._github)

    def _check_settings(self) -> Reviewers:
        """A bad setting should stop a step before it has changed anything."""
        reviewers = self._reviewers()
        with as_review_settings():
            self._ledger.threshold()
        return reviewers

    def _pr(self) -> int:
        if self._project:
            pulls.require_same_project(self._project, self._github.project)
        if self._number is None:
            try:
                self._number = self.infer()
            except (errors.NoPullRequestError, errors.SeveralPullRequestsError) as error:
                # Their own exit codes would read as the verdicts "findings" and "pending".
                raise UsageError(error.message, hint="name one with `--pr NUMBER`") from error
        return self._number

    @contextmanager
    def _recording_failure(self) -> Iterator[None]:
        try:
            yield
        except (errors.AlreadyAskedError, errors.NoTriggerError):
            raise  # the loop goes on after these
        except GitthreadsError as error:
            if self._number:
                self._receipts.note_stop(self._number, one_line(str(error), 200))
            raise
