"""The reviewers' verdict on the current head: read once, or polled until there is one."""

import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from gitthreads.github.client import GitHub
from gitthreads.github.errors import GitHubError
from gitthreads.review import pulls
from gitthreads.review.pulls import PullRequest, epoch_seconds
from gitthreads.review.reviewers import Author, Reviewers

State = Literal["clean", "findings", "pending"]
_EXIT_CODES = {"clean": 0, "findings": 10, "pending": 11}
_MOVING_HEAD_ATTEMPTS = 3


class Verdict(NamedTuple):
    """`reviewers` holds each declared reviewer's own state, and `reason` explains `state`."""

    state: State
    pr: int
    head: str
    reviewers: dict[str, State]
    reason: str

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.state]

    def to_json(self) -> dict[str, object]:
        fields = self._asdict()
        return {"verdict": fields.pop("state"), **fields}


def observe(github: GitHub, number: int, reviewers: Reviewers) -> Verdict:
    declared = reviewers.require_declared()
    pull = pulls.read_pull(github, number).require_open()
    if not declared:
        return Verdict("clean", number, pull.head, {}, f"{reviewers.source} has `bots = []`")
    for _ in range(_MOVING_HEAD_ATTEMPTS):
        verdict = _judge(github, pull, declared)
        pull = pulls.read_pull(github, number).require_open()
        if pull.head == verdict.head:
            return verdict
    states: dict[str, State] = dict.fromkeys(declared, "pending")
    return Verdict("pending", number, pull.head, states, "the head keeps moving")


def wait(
    poll: Callable[[], Verdict],
    interval: float,
    deadline: float,
    progress: Callable[[str], None],
) -> Verdict:
    """Poll until there is a verdict. At the deadline, the last completed poll decides."""
    last: Verdict | GitHubError | None = None
    while True:
        started = time.monotonic()
        try:
            last = poll()
            if last.state != "pending":
                return last
            progress(last.reason)
        except GitHubError as error:
            if not error.transient:
                raise
            if last is None or time.monotonic() < deadline:
                last = error
            progress(error.message)
            if error.retry_after is not None:
                pause = max(1.0, error.retry_after)
                if time.monotonic() + pause >= deadline:
                    raise
                time.sleep(pause)
                continue
        now = time.monotonic()
        spare = deadline - now - min(2 * (now - started), interval)  # time for one last poll
        if spare <= 0:
            if isinstance(last, GitHubError):
                raise last
            return last
        time.sleep(min(interval, spare))


def _judge(github: GitHub, pull: PullRequest, declared: tuple[str, ...]) -> Verdict:
    def named(author: Author | None) -> list[str]:
        return [name for name in declared if author and author.is_named(name)]

    # A +1 is read first, so that no finding posted before it can be missed.
    approvals = [one for one in pulls.read_approvals(github, pull.number) if named(one.author)]
    objecting: set[str] = set()
    approving: set[str] = set()
    for review in pulls.read_reviews(github, pull.number):
        if review.commit == pull.head and review.state in ("CHANGES_REQUESTED", "COMMENTED"):
            objecting.update(named(review.comment.author))
        elif review.commit == pull.head and review.state == "APPROVED":
            approving.update(named(review.comment.author))

    # Comments and reactions name no commit, so they count by their time.
    comments = [one for one in pulls.read_comments(github, pull.number) if named(one.author)]
    arrival = pulls.head_arrival(github, pull) if comments or approvals else None
    undated = bool(comments or approvals) and arrival is None
    if arrival is None:
        approving -= {name for comment in comments for name in named(comment.author)}
    else:
        # Times are whole seconds, and a tie never counts as clean.
        for comment in comments:
            if epoch_seconds(comment.created_at) >= arrival:
                objecting.update(named(comment.author))
        for approval in approvals:
            if epoch_seconds(approval.created_at) > arrival:
                approving.update(named(approval.author))

    states: dict[str, State] = {
        name: "findings" if name in objecting else "clean" if name in approving else "pending"
        for name in declared
    }

    def names_in(wanted: State) -> str:
        return ", ".join(name for name, state in states.items() if state == wanted)

    state: State = "pending"
    if objecting:
        state, reason = "findings", f"findings from {names_in('findings')}"
    elif "pending" not in states.values():
        state, reason = "clean", f"passed by {names_in('clean')}"
    elif undated:
        reason = f"{pulls.no_arrival(pull)}, so comments and reactions cannot be dated"
    else:
        reason = f"nothing on this head from {names_in('pending')}"
    return Verdict(state, pull.number, pull.head, states, reason)
