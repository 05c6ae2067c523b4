"""What has happened on a pull request. Each list is read from GitHub once, when it is needed."""

import re
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from gitthreads.github.checks import CommitCheck, read_checks
from gitthreads.github.client import GitHub
from gitthreads.github.errors import NotFound
from gitthreads.github.process import parsing_response
from gitthreads.review.pulls import (
    COMMENT_FIELDS,
    Comment,
    PullRequest,
    connection_query,
    epoch_seconds,
)
from gitthreads.review.reviewers import Author, Reviewers

_DESCRIPTION = """query Description($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    body url createdAt lastEditedAt editor { __typename login } } } }"""
_COMMENTS = connection_query("Comments", "comments", f"{COMMENT_FIELDS} updatedAt")
_REVIEWS = connection_query(
    "Reviews",
    "reviews",
    f"""{COMMENT_FIELDS} state commit {{ oid }}
    comments(first: 50) {{ nodes {{ replyTo {{ id }} }} }}""",
)
_THREAD_STARTS = connection_query(
    "ThreadStarts",
    "reviewThreads",
    """id isResolved
    comments(first: 1) { nodes { author { __typename login } originalCommit { oid } } }""",
)
# A filtered timeline still counts all its items, so this cannot be paged like the other lists.
_REQUESTS = """query ReviewRequests($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    timelineItems(last: 100, itemTypes: REVIEW_REQUESTED_EVENT) { nodes {
      ... on ReviewRequestedEvent {
        createdAt requestedReviewer { ... on Bot { __typename login } } } } } } } }"""


class EditedComment(NamedTuple):
    comment: Comment
    edited_at: str


class Review(NamedTuple):
    """`is_reply` marks the empty review that GitHub wraps round a reply in a thread."""

    comment: Comment
    state: str
    commit: str | None
    starts_threads: bool
    is_reply: bool


class ThreadStart(NamedTuple):
    author: Author | None
    commit: str | None


class Push(NamedTuple):
    commit: str
    time: float


class Act(NamedTuple):
    """A +1 that someone gave, or a review that they were asked for."""

    who: Author | None
    time: float


class Activity:
    def __init__(self, github: GitHub, pull: PullRequest, reviewers: Reviewers) -> None:
        self._github = github
        self.pull = pull
        self.reviewers = reviewers

    @cached_property
    def plus_ones(self) -> list[Act]:
        # REST, because GraphQL types a reaction's author as a person.
        path = f"repos/{self._github.project}/issues/{self.pull.number}/reactions"
        with parsing_response():
            return [
                Act(Author.read(reaction["user"]), epoch_seconds(reaction["created_at"]))
                for reaction in self._github.items("reactions", path, content="+1")
                if reaction["content"] == "+1"
            ]

    @cached_property
    def comments(self) -> list[EditedComment]:
        nodes = self._github.nodes(
            "comments", _COMMENTS, "repository.pullRequest.comments", number=self.pull.number
        )
        with parsing_response():
            return [EditedComment(Comment.read(node), node["updatedAt"]) for node in nodes]

    @cached_property
    def reviews(self) -> list[Review]:
        nodes = self._github.nodes(
            "reviews", _REVIEWS, "repository.pullRequest.reviews", number=self.pull.number
        )
        with parsing_response():
            return [_review(node) for node in nodes]

    @cached_property
    def open_threads(self) -> list[ThreadStart]:
        path = "repository.pullRequest.reviewThreads"
        nodes = self._github.nodes("review threads", _THREAD_STARTS, path, number=self.pull.number)
        with parsing_response():
            firsts = [node["comments"]["nodes"][0] for node in nodes if not node["isResolved"]]
            return [
                ThreadStart(Author.read(one["author"]), (one["originalCommit"] or {}).get("oid"))
                for one in firsts
            ]

    @cached_property
    def heads(self) -> list[Push]:
        """The heads that the pull request has had, newest first, by GitHub's clock.

        It is empty unless the branch's newest move made the current head: an older move to the same
        commit predates a force-push.
        """
        pull = self.pull
        if pull.source is None:
            return []
        ref = f"refs/heads/{pull.branch}"
        events = self._github.items(
            "pushes", f"repos/{pull.source}/activity", ref=ref, direction="desc"
        )
        try:
            with parsing_response():
                moves = (event for event in islice(events, 100) if event["ref"] == ref)
                pushes = [Push(move["after"], epoch_seconds(move["timestamp"])) for move in moves]
        except NotFound:
            return []
        pushes.sort(key=lambda push: push.time, reverse=True)
        if not pushes or pushes[0].commit != pull.head:
            return []
        opened = epoch_seconds(pull.created_at)
        return pushes[: 1 + sum(push.time >= opened for push in pushes)]

    @property
    def arrival(self) -> float | None:
        """When the current head was pushed."""
        return self.heads[0].time if self.heads else None

    def checks_of(self, name: str) -> list[CommitCheck]:
        """The bot's check runs. The app must match too, since any job could use the same name."""
        bot = self.reviewers.bot(name)
        if not bot or not bot.check:
            return []
        return [
            check
            for check in self._checks
            if check.name == bot.check and self.reviewers.is_app_of(name, check.app)
        ]

    def summary_in_description(self, name: str) -> Comment | None:
        """The bot's part of the description. Its author is the description's last editor."""
        bot = self.reviewers.bot(name)
        if not bot or not bot.in_description:
            return None
        parts = re.findall(bot.in_description, self._description.body, re.S)
        return self._description._replace(body=parts[-1]) if parts else None

    def times_asked(self, name: str) -> list[float]:
        if trigger := self.reviewers.trigger(name):
            return [
                epoch_seconds(comment.created_at)
                for comment, _ in self.comments
                if is_request(comment.body, trigger)
                and (comment.is_mine or not self.reviewers.is_author(name, comment.author))
            ]
        if self.reviewers.requested_as(name):
            return [time for who, time in self._requests if self.reviewers.is_author(name, who)]
        return []

    @cached_property
    def _description(self) -> Comment:
        """The description as a comment, with the author and time of its last edit."""
        pull = self._github.query(_DESCRIPTION, "repository.pullRequest", number=self.pull.number)
        with parsing_response():
            edited_at = pull["lastEditedAt"] or pull["createdAt"]
            return Comment(Author.read(pull["editor"]), pull["body"], edited_at, pull["url"], False)

    @cached_property
    def _checks(self) -> list[CommitCheck]:
        return read_checks(self._github, self.pull.head, output=True)

    @cached_property
    def _requests(self) -> list[Act]:
        timeline = self._github.query(
            _REQUESTS, "repository.pullRequest.timelineItems", number=self.pull.number
        )
        with parsing_response():
            return [
                Act(Author.read(one["requestedReviewer"]), epoch_seconds(one["createdAt"]))
                for one in timeline["nodes"]
            ]


def is_request(body: str, trigger: str) -> bool:
    """Whether a comment uses the trigger, rather than quoting it as a bot's own help text does."""
    unquoted = re.sub(r"(?s)```.*?```|`[^`\n]*`|(?m:^[ \t]*>[^\n]*)", " ", body)
    words = r"\s+".join(map(re.escape, trigger.split()))
    return body.strip() == trigger or bool(re.search(rf"(?i)(?<!\S){words}(?![\w-])", unquoted))


def _review(node: dict[str, Any]) -> Review:
    inline = node["comments"]["nodes"]
    starts_threads = any(comment["replyTo"] is None for comment in inline)
    says_nothing = node["state"] == "COMMENTED" and not node["body"].strip()
    is_reply = says_nothing and bool(inline) and not starts_threads
    commit = node["commit"] and node["commit"]["oid"]
    return Review(Comment.read(node), node["state"], commit, starts_threads, is_reply)
