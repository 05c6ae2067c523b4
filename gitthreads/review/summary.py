"""Ending a run: going back to the starting branch, and the summary, even if it is incomplete."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from gitthreads.errors import GitthreadsError
from gitthreads.git.default_branch import find_default_branch
from gitthreads.git.refs import current_branch, position, short_ref
from gitthreads.git.repository import Repository
from gitthreads.github.client import GitHub
from gitthreads.ledger.analysis.counting import Stats
from gitthreads.ledger.operations import Ledger
from gitthreads.review import verdict
from gitthreads.review.branch import require_clean, switch_to
from gitthreads.review.errors import CheckoutError, NoReviewersError, NotOpenError
from gitthreads.review.reviewers import Reviewers, as_review_settings, read_reviewers
from gitthreads.review.round.plan import DISPOSITIONS
from gitthreads.review.round.receipts import Receipts, Round
from gitthreads.review.threads import Remaining, read_threads
from gitthreads.text import plural

_Result = TypeVar("_Result")


class RoundRow(NamedTuple):
    """`findings` are the hits that the round recorded."""

    round: int
    findings: int
    recurring: int
    new: int
    promoted: int
    finished: bool

    def __str__(self) -> str:
        state = "" if self.finished else " (unfinished)"
        return (
            f"round {self.round}: {plural(self.findings, 'finding')} · {self.recurring} recurring"
            f" · {self.new} new · {self.promoted} promoted{state}"
        )


class Summary(NamedTuple):
    """`str()` gives the text. A figure that could not be read is None, and `problems` says why."""

    pr: int
    rounds: list[RoundRow]
    dispositions: dict[str, int]
    reported: list[str]
    remaining: Remaining | None
    stats: Stats | None
    ended: str
    branch: str | None
    warnings: list[str]
    problems: list[GitthreadsError]

    @property
    def exit_code(self) -> int:
        return self.problems[0].exit_code if self.problems else 0

    def lines(self) -> list[tuple[str, str]]:
        """Everything below the rounds, as label and text."""
        totals = " · ".join(f"{count} {name}" for name, count in self.dispositions.items())
        return [
            *([("threads", totals)] if self.rounds else [("rounds", "none")]),
            *(("reported", report) for report in self.reported),
            ("remaining", describe_remaining(self.remaining) if self.remaining else "unknown"),
            *self._ledger_lines(),
            ("ended", self.ended),
            ("branch", self.branch or "none (HEAD is detached)"),
        ]

    def __str__(self) -> str:
        rest = (f"{label}: {text}" for label, text in self.lines())
        return "\n".join([f"Review of #{self.pr}", *map(str, self.rounds), *rest])

    def to_json(self) -> dict[str, object]:
        unknown = dict.fromkeys(Remaining(0, 0, 0).to_json())
        return {
            **self._asdict(),
            "rounds": [row._asdict() for row in self.rounds],
            **(self.remaining.to_json() if self.remaining else unknown),
            "stats": self.stats.to_json() if self.stats else None,
            "problems": [
                {"path": error.path, "line": error.line, "message": str(error)}
                for error in self.problems
            ],
        }

    def _ledger_lines(self) -> list[tuple[str, str]]:
        stats = self.stats
        if stats is None or stats.pr is None or not stats.present:
            return [("ledger", "absent" if stats else "unknown")]
        ours = (
            f"{plural(stats.pr.hits, 'hit')} · {stats.pr.recurring} recurring"
            f" · {plural(stats.pr.new_classes, 'new class', 'new classes')}"
        )
        whole = (
            f"{plural(stats.hits, 'hit')} · {plural(stats.classes, 'class', 'classes')}"
            f" · {stats.recurring} recurring · {stats.promoted} promoted"
        )
        return [("pull request", ours), ("ledger", whole)]


def _last_dispositions(rounds: list[Round]) -> tuple[dict[str, int], list[str]]:
    """The totals, and the skipped threads' reasons. Only a thread's last disposition counts."""
    last = {thread: one for one in rounds for thread in one.dispositions}
    totals = Counter(one.dispositions[thread] for thread, one in last.items())
    reasons = {thread: reason for one in rounds for thread, reason in one.reported.items()}
    skipped = [text for key, text in reasons.items() if last[key].dispositions[key] == "skip"]
    return {name: totals[name] for name in DISPOSITIONS}, skipped


def describe_remaining(remaining: Remaining) -> str:
    parts = [plural(remaining.bots, "bot thread")]
    if remaining.others:
        parts.append(f"{remaining.others} by others")
    if remaining.deleted:
        parts.append(f"{remaining.deleted} by deleted accounts")
    return " · ".join(parts)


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
        receipts.write(None)
    rounds = run.rounds if run else []
    return Summary(
        number,
        [
            RoundRow(at, len(one.hits), one.recurring, one.new, len(one.rules), one.finished)
            for at, one in enumerate(rounds, 1)
        ],
        *_last_dispositions(rounds),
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
