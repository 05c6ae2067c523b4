"""Asking for a review: once for each head, and no more often than the cap allows."""

from typing import NamedTuple

from gitthreads.github.client import GitHub
from gitthreads.github.errors import GitHubError
from gitthreads.review import pulls
from gitthreads.review.bots.activity import Activity
from gitthreads.review.bots.opinion import opinion_of
from gitthreads.review.errors import AlreadyAskedError, CapReachedError, NoTriggerError
from gitthreads.review.pulls import PullRequest
from gitthreads.review.reviewers import Reviewers
from gitthreads.text import plural

_COMMENT = """mutation Comment($id: ID!, $body: String!) {
  addComment(input: {subjectId: $id, body: $body}) { commentEdge { node { id } } } }"""


class Request(NamedTuple):
    """`posted` are the triggers and review requests just sent; `not_asked` have neither."""

    pr: int
    head: str
    posted: list[str]
    round: int
    max_rounds: int
    not_asked: list[str]

    def to_json(self) -> dict[str, object]:
        return self._asdict()


def request_review(github: GitHub, pull: PullRequest, reviewers: Reviewers) -> Request:
    activity = Activity(github, pull, reviewers)
    ways = _ways_to_ask(reviewers)
    times_asked = {way: activity.times_asked(name) for way, name in ways.items()}
    rounds, cap = max(map(len, times_asked.values())), reviewers.max_rounds
    if 0 < cap <= rounds:
        raise CapReachedError(
            f"#{pull.number} has had {plural(rounds, 'review request')}, and the cap is {cap}",
            hint="raise it with `--max-rounds`, or `max_rounds` in agents.toml",
        )
    wanted = [way for way, name in ways.items() if _needs_asking(activity, name)]
    if not wanted:
        raise AlreadyAskedError(
            f"a review of {pull.head[:7]} has already been asked for, or is under way"
        )
    for way in wanted:
        if trigger := reviewers.trigger(ways[way]):
            github.mutate(_COMMENT, "addComment.commentEdge.node", id=pull.id, body=trigger)
        else:
            # GraphQL accepts a second request to Copilot, and does nothing.
            path = f"repos/{github.project}/pulls/{pull.number}/requested_reviewers"
            github.post(path, {"reviewers": [reviewers.requested_as(ways[way])]})
    not_asked = [name for name in reviewers.bots if not _way_to_ask(reviewers, name)]
    round_number = max(len(times_asked[way]) for way in wanted) + 1
    return Request(pull.number, pull.head, wanted, round_number, cap, not_asked)


def _ways_to_ask(reviewers: Reviewers) -> dict[str, str]:
    """Each trigger or review request, and a reviewer whom it asks."""
    declared = reviewers.require_declared()
    if not declared:
        raise NoTriggerError(f"there is nobody to ask: {reviewers.source} has `bots = []`")
    if ways := {way: name for name in declared if (way := _way_to_ask(reviewers, name))}:
        return ways
    raise NoTriggerError(
        f"no trigger is known for {', '.join(declared)}",
        hint='add `triggers = { LOGIN = "COMMENT" }` under `[reviewers]` in agents.toml',
    )


def _way_to_ask(reviewers: Reviewers, name: str) -> str | None:
    login = reviewers.requested_as(name)
    return reviewers.trigger(name) or (login and f"a review request to {login}")


def _needs_asking(activity: Activity, name: str) -> bool:
    """A bot that began by itself is not asked again, since each review is paid for."""
    state = opinion_of(activity, name).state if activity.reviewers.bot(name) else None
    if state in ("running", "failed"):
        return state == "failed"
    if not (times := activity.times_asked(name)):
        return True
    if activity.arrival is None:
        raise GitHubError(
            f"{pulls.no_arrival(activity.pull)}, so an earlier request cannot be told from this "
            "head's",
            hint="try again in a minute, or post the trigger by hand",
            transient=True,
        )
    return max(times) < activity.arrival
