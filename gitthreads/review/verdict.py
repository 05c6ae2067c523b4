"""The reviewers' verdict on the current head: read once, or polled until there is one."""

import time
from collections.abc import Callable
from typing import Literal, NamedTuple

from gitthreads.github.client import GitHub
from gitthreads.github.errors import GitHubError
from gitthreads.review import pulls
from gitthreads.review.bots.activity import Activity
from gitthreads.review.bots.opinion import opinion_of
from gitthreads.review.reviewers import Reviewers

State = Literal["clean", "findings", "pending", "failed"]
_EXIT_CODES = {"clean": 0, "findings": 10, "pending": 11, "failed": 16}
_STRONGEST_FIRST: tuple[State, ...] = ("findings", "failed", "pending", "clean")
_LEADS = {"findings": "findings from", "pending": "nothing on this head from", "clean": "passed by"}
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
        verdict = _judge(Activity(github, pull, reviewers), declared)
        pull = pulls.read_pull(github, number).require_open()
        if pull.head == verdict.head:
            return verdict
    states: dict[str, State] = dict.fromkeys(declared, "pending")
    return Verdict("pending", number, pull.head, states, "the head keeps moving")


def wait(
    poll: Callable[[], Verdict], interval: float, deadline: float, progress: Callable[[str], None]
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


def _judge(activity: Activity, declared: tuple[str, ...]) -> Verdict:
    opinions = {name: opinion_of(activity, name) for name in declared}
    states: dict[str, State] = {
        name: "pending" if opinion.state == "running" else opinion.state
        for name, opinion in opinions.items()
    }
    state = min(states.values(), key=_STRONGEST_FIRST.index)
    reasons = [f"{name} {opinion.note}" for name, opinion in opinions.items() if opinion.note]
    if plain := [name for name, opinion in opinions.items() if opinion == (state, "")]:
        reasons.insert(0, f"{_LEADS[state]} {', '.join(plain)}")
    return Verdict(state, activity.pull.number, activity.pull.head, states, "; ".join(reasons))
