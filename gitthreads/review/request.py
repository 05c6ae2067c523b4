"""Asking for a review: once for each head, and no more often than the cap allows."""

import re
from typing import NamedTuple

from gitthreads.github.client import GitHub
from gitthreads.github.errors import GitHubError
from gitthreads.review import pulls
from gitthreads.review.errors import AlreadyAskedError, CapReachedError, NoTriggerError
from gitthreads.review.pulls import PullRequest, epoch_seconds
from gitthreads.review.reviewers import Reviewers
from gitthreads.text import plural

_COMMENT = """mutation Comment($id: ID!, $body: String!) {
  addComment(input: {subjectId: $id, body: $body}) { commentEdge { node { id } } } }"""


class Request(NamedTuple):
    """`posted` are the triggers just written, and `not_asked` the reviewers who have none."""

    pr: int
    head: str
    posted: list[str]
    round: int
    max_rounds: int
    not_asked: list[str]

    def to_json(self) -> dict[str, object]:
        return self._asdict()


def known_triggers(reviewers: Reviewers) -> list[str]:
    declared = reviewers.require_declared()
    triggers = list(dict.fromkeys(filter(None, map(reviewers.trigger, declared))))
    if not declared:
        raise NoTriggerError(f"there is nobody to ask: {reviewers.source} has `bots = []`")
    if not triggers:
        raise NoTriggerError(
            f"no trigger is known for {', '.join(declared)}",
            hint='add `triggers = { LOGIN = "COMMENT" }` under `[reviewers]` in agents.toml',
        )
    return triggers


def request_review(github: GitHub, pull: PullRequest, reviewers: Reviewers) -> Request:
    comments = pulls.read_comments(github, pull.number)
    times_asked = {
        trigger: [
            epoch_seconds(one.created_at) for one in comments if is_request(one.body, trigger)
        ]
        for trigger in known_triggers(reviewers)
    }
    rounds, cap = max(map(len, times_asked.values())), reviewers.max_rounds
    if 0 < cap <= rounds:
        raise CapReachedError(
            f"#{pull.number} has had {plural(rounds, 'review request')}, and the cap is {cap}",
            hint="raise it with `--max-rounds`, or `max_rounds` in agents.toml",
        )
    arrival = _arrival(github, pull) if rounds else 0.0
    wanted = [one for one, times in times_asked.items() if not times or max(times) < arrival]
    if not wanted:
        raise AlreadyAskedError(f"a review of {pull.head[:7]} has already been asked for")
    for trigger in wanted:
        github.mutate(_COMMENT, "addComment.commentEdge.node", id=pull.id, body=trigger)
    not_asked = [name for name in reviewers.bots if not reviewers.trigger(name)]
    round_number = max(len(times_asked[trigger]) for trigger in wanted) + 1
    return Request(pull.number, pull.head, wanted, round_number, cap, not_asked)


def is_request(body: str, trigger: str) -> bool:
    """Whether a comment uses the trigger, rather than quoting it as a bot's own help text does."""
    unquoted = re.sub(r"(?s)```.*?```|`[^`\n]*`|(?m:^[ \t]*>[^\n]*)", " ", body)
    words = r"\s+".join(map(re.escape, trigger.split()))
    return body.strip() == trigger or bool(re.search(rf"(?i)(?<!\S){words}(?![\w-])", unquoted))


def _arrival(github: GitHub, pull: PullRequest) -> float:
    arrival = pulls.head_arrival(github, pull)
    if arrival is None:
        raise GitHubError(
            f"{pulls.no_arrival(pull)}, so an earlier request cannot be told from this head's",
            hint="try again in a minute, or post the trigger by hand",
            transient=True,
        )
    return arrival
