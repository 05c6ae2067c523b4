"""One round. Each step first looks at what is already done, so a killed round can be run again."""

import time
from collections.abc import Callable
from typing import NamedTuple

from gitthreads.config import environment
from gitthreads.git.work_tree.status import changed_paths
from gitthreads.github.client import GitHub
from gitthreads.github.errors import GitHubError
from gitthreads.ledger.file.storage import ledger_files
from gitthreads.ledger.operations import Ledger
from gitthreads.review.branch import HeadBranch
from gitthreads.review.errors import PushError
from gitthreads.review.pulls import read_pull
from gitthreads.review.reviewers import Reviewers
from gitthreads.review.round import lessons, replies
from gitthreads.review.round.plan import Plan, raise_faults
from gitthreads.review.round.receipts import Receipts, ReviewRun, Round
from gitthreads.review.round.replies import ThreadResult
from gitthreads.review.threads import Remaining, ReviewThread, read_threads
from gitthreads.store.fragments.folder import FOLDER
from gitthreads.text import one_line

# GitHub takes a moment to show a push on its pull request. Seconds between polls:
_PUSH_RETRY_SECONDS = (0.5, 1, 2, 4, 8)


class Settlement(NamedTuple):
    """What one `settle` did. A dry run gives what it would do, and no `round` or `commits`."""

    pr: int
    dry_run: bool
    round: int | None
    head: str
    pushed: bool
    commits: list[str]
    recorded: list[str]
    promoted: list[str]
    due: list[str]
    threads: list[ThreadResult]
    remaining: Remaining
    warnings: list[str]

    @property
    def exit_code(self) -> int:
        """A lost reply is only a warning, as long as its thread did get resolved."""
        unfinished = any(thread.failure and thread.left_open for thread in self.threads)
        return GitHubError.exit_code if unfinished else 0

    def to_json(self) -> dict[str, object]:
        threads = [thread._asdict() for thread in self.threads]
        return {**self._asdict(), "threads": threads, **self.remaining.to_json()}


class CheckedRound:
    """A plan that has been validated against the pull request, the branch and the ledger."""

    def __init__(
        self, github: GitHub, ledger: Ledger, reviewers: Reviewers, number: int, plan: Plan
    ) -> None:
        self._github, self._ledger, self._reviewers, self._plan = github, ledger, reviewers, plan
        environment.GITHUB_PAUSE.read()  # report a bad value before the push, not after
        self._pull = read_pull(github, number).require_open(", so nothing was done")
        self._branch = HeadBranch(ledger.repository, self._pull, github.project.host)
        self._branch.require_checked_out()
        self._threads = {one.id: one for one in read_threads(github, number, reviewers)}
        faults = _thread_faults(plan, self._threads, number)
        self._lessons = lessons.try_on_copy(ledger, plan, number, self._branch.tip(), faults)
        raise_faults(faults)

    def preview(self) -> Settlement:
        steps = self._steps(self._threads)
        closing = {step.id for step in steps if step.resolved}
        left = [thread for thread in self._threads.values() if thread.id not in closing]
        tip = self._branch.tip()
        repository, path = self._ledger.repository, self._ledger.path
        changed = changed_paths(repository, path, FOLDER)
        uncommitted = changed.keys() & ledger_files(repository, path)
        pushes = any((tip != self._pull.head, uncommitted, self._lessons.hits, self._lessons.rules))
        return self._settlement(None, tip, pushes, [], steps, Remaining.among(left))

    def carry_out(self, receipts: Receipts, progress: Callable[[str], None]) -> Settlement:
        """The caller holds the receipts' lock."""
        pull = self._pull
        run = receipts.run_for(pull)
        receipt = self._open_receipt(run)
        receipts.write(run)

        commits = lessons.commit_lessons(self._ledger, self._lessons)
        tip = self._branch.tip()
        lessons.require_committed(self._ledger, self._plan, tip)
        receipt.recurring, receipt.new = lessons.count_round(self._ledger, receipt.hits)
        receipts.write(run)

        if tip != pull.head:
            self._branch.push(tip)
        receipt.pushed = run.head = self._await_head(tip)
        receipts.write(run)

        # Read again: a push can take minutes, and people reply and resolve meanwhile.
        steps = self._steps({one.id: one for one in self._read_threads()})
        outcomes = []
        for position, step in enumerate(steps, 1):
            progress(f"answering thread {position} of {len(steps)}")
            outcomes.append(replies.carry_out(self._github, step))
        remaining = Remaining.among(self._read_threads())
        done = self._settlement(
            len(run.rounds), run.head, tip != pull.head, commits, outcomes, remaining
        )
        receipt.finished = done.exit_code == 0
        run.stopped = None if receipt.finished else "GitHub refused a reply or a resolve"
        receipts.write(run)
        return done

    def _open_receipt(self, run: ReviewRun) -> Round:
        decisions = self._plan.threads
        receipt = run.round_for({decision.id for decision in decisions})
        receipt.finished = False
        counted = {thread for one in run.rounds for thread in one.hits}
        hits = lessons.unpushed_hits(self._ledger, self._pull.number, self._pull.head)
        hits += [hit.thread for hit in self._lessons.hits]
        receipt.hits += [thread for thread in hits if thread not in counted]
        receipt.rules += [name for name in self._lessons.rules if name not in receipt.rules]
        for decision in decisions:
            receipt.dispositions[decision.id] = decision.disposition
            if decision.disposition == "skip" and decision.reason:
                site = self._threads[decision.id].site
                receipt.reported[decision.id] = one_line(f"{site}: {decision.reason}", 300)
        return receipt

    def _await_head(self, commit: str) -> str:
        """The head of the pull request, once that is open and contains the commit."""
        for pause in (0, *_PUSH_RETRY_SECONDS):
            time.sleep(pause)
            pull = read_pull(self._github, self._pull.number)
            pull.require_open(", so nothing was resolved")
            if self._branch.contains(pull.head, commit):
                return pull.head
        raise PushError(
            f"#{pull.number} does not show the pushed commit {commit[:7]}, so nothing was resolved",
            hint="check where `git remote -v` pushes to, then run this again with the same plan",
        )

    def _read_threads(self) -> list[ReviewThread]:
        return read_threads(self._github, self._pull.number, self._reviewers)

    def _steps(self, threads: dict[str, ReviewThread]) -> list[ThreadResult]:
        return [
            replies.pending_writes(self._github, threads[decision.id], decision)
            for decision in self._plan.threads
            if decision.id in threads
        ]

    def _settlement(
        self,
        number: int | None,
        head: str,
        pushed: bool,
        commits: list[str],
        outcomes: list[ThreadResult],
        remaining: Remaining,
    ) -> Settlement:
        found = {outcome.id for outcome in outcomes}
        gone = [one.id for one in self._plan.threads if one.id not in found]
        return Settlement(
            pr=self._pull.number,
            dry_run=number is None,
            round=number,
            head=head,
            pushed=pushed,
            commits=commits,
            recorded=[hit.thread for hit in self._lessons.hits],
            promoted=list(self._lessons.rules),
            due=self._lessons.due,
            threads=outcomes,
            remaining=remaining,
            warnings=self._lessons.warnings + [f"{one} was deleted meanwhile" for one in gone],
        )


def _thread_faults(plan: Plan, threads: dict[str, ReviewThread], number: int) -> list[str]:
    faults = []
    for decision in plan.threads:
        if decision.id not in threads:
            faults.append(f"{one_line(decision.id, 60)} is not a thread of #{number}")
        elif decision.disposition == "declined" and not threads[decision.id].is_bot:
            faults.append(f"{decision.id} is not a listed bot's, so it cannot be declined here")
    return faults
