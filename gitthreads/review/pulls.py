"""Reading a pull request: its state, comments, reviews and reactions."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from gitthreads.errors import UsageError
from gitthreads.github.client import GitHub, Project
from gitthreads.github.errors import GitHubError, NotFound
from gitthreads.review.errors import NoPullRequestError, NotOpenError, SeveralPullRequestsError
from gitthreads.review.reviewers import Author
from gitthreads.text import one_line
from gitthreads.times import parse_timestamp

COMMENT_FIELDS = "id body createdAt url viewerDidAuthor author { __typename login }"
PAGE_FIELDS = "totalCount pageInfo { hasNextPage endCursor }"
_LARGEST_NUMBER = 2**31 - 1


def connection_query(operation: str, connection: str, fields: str) -> str:
    """The query for one page of one of a pull request's lists."""
    return f"""query {operation}($owner: String!, $name: String!, $number: Int!, $after: String) {{
      repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{
        {connection}(first: 100, after: $after) {{ {PAGE_FIELDS} nodes {{ {fields} }} }} }} }} }}"""


_PULL = """query Pull($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { defaultBranchRef { name } pullRequest(number: $number) {
    id state baseRefName headRefName headRefOid
    headRepository { nameWithOwner defaultBranchRef { name } } } } }"""
_OPEN = f"""query OpenPulls($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequests(states: OPEN, first: 100, after: $after) {{
      {PAGE_FIELDS} nodes {{ id number title }} }} }} }}"""
_COMMENTS = connection_query("Comments", "comments", COMMENT_FIELDS)
_REVIEWS = connection_query("Reviews", "reviews", f"{COMMENT_FIELDS} state commit {{ oid }}")


class PullRequest(NamedTuple):
    """`source` is the `owner/name` that holds the head branch, or None if it was deleted."""

    number: int
    id: str
    state: str
    head: str
    branch: str
    source: str | None
    base: str
    default_branches: frozenset[str]

    def require_open(self, consequence: str = "") -> "PullRequest":
        if self.state != "OPEN":
            raise NotOpenError(f"pull request #{self.number} is {self.state.lower()}{consequence}")
        return self


class Comment(NamedTuple):
    """`body` is untrusted. `author` is None for a deleted account."""

    author: Author | None
    body: str
    created_at: str
    url: str
    is_mine: bool

    @classmethod
    def read(cls, node: dict[str, Any]) -> "Comment":
        author = Author.read(node["author"])
        return cls(author, node["body"], node["createdAt"], node["url"], node["viewerDidAuthor"])


class Review(NamedTuple):
    comment: Comment
    state: str
    commit: str | None


class Approval(NamedTuple):
    """A +1 on the pull request."""

    author: Author | None
    created_at: str


@contextmanager
def parsing_response() -> Iterator[None]:
    """Turn a response of the wrong shape into a GitHubError that can be retried."""
    try:
        yield
    except (LookupError, TypeError, AttributeError) as error:
        raise GitHubError(
            f"GitHub's answer lacks a part: {error}", hint="try again", transient=True
        ) from error


def epoch_seconds(timestamp: str) -> float:
    parsed = parse_timestamp(timestamp) if isinstance(timestamp, str) else None
    if parsed is None or parsed.tzinfo is None:
        raise GitHubError("GitHub's answer has a malformed time", hint="try again", transient=True)
    return parsed.timestamp()


def parse_reference(reference: int | str) -> tuple[int, Project | None]:
    """The number in `7`, `#7` or a URL, and the repository that a URL names."""
    text = str(reference).strip()
    found = re.fullmatch(r"#?([0-9]{1,10})", text) or re.fullmatch(
        r"https?://[^/]+/[\w.-]+/[\w.-]+/pull/([0-9]{1,10})(?:[/?#].*)?", text
    )
    if not found or not 0 < int(found[1]) <= _LARGEST_NUMBER:
        raise UsageError(
            f'"{one_line(text, 60)}" is not a pull request', hint="give its number or its URL"
        )
    return int(found[1]), Project.from_url(text)


def require_same_project(named: Project, ours: Project) -> None:
    theirs, here = (f"{one.host.removeprefix('www.')}/{one}".lower() for one in (named, ours))
    if theirs != here:
        raise UsageError(
            f"that pull request belongs to {theirs}, and this is {here}",
            hint="run this in a clone of that repository, or see `gh repo set-default`",
        )


def only_open_pull(github: GitHub) -> int:
    found = github.nodes("open pull requests", _OPEN, "repository.pullRequests")
    if not found:
        raise NoPullRequestError(f"{github.project} has no open pull request")
    with parsing_response():
        if len(found) == 1:
            return int(found[0]["number"])
        listed = "".join(f"\n  #{one['number']} {one_line(one['title'], 66)}" for one in found)
    raise SeveralPullRequestsError(
        f"{github.project} has {len(found)} open pull requests:{listed}",
        hint="name one with `--pr NUMBER`",
    )


def read_pull(github: GitHub, number: int) -> PullRequest:
    project = github.query(_PULL, "repository", number=number)
    with parsing_response():
        pull = project["pullRequest"]
        source = pull["headRepository"]
        defaults = (one["defaultBranchRef"] for one in (project, source) if one)
        return PullRequest(
            number,
            pull["id"],
            pull["state"].upper(),
            pull["headRefOid"].lower(),
            pull["headRefName"],
            source["nameWithOwner"] if source else None,
            pull["baseRefName"],
            frozenset(ref["name"] for ref in defaults if ref),
        )


def read_comments(github: GitHub, number: int) -> list[Comment]:
    nodes = github.nodes("comments", _COMMENTS, "repository.pullRequest.comments", number=number)
    with parsing_response():
        return [Comment.read(node) for node in nodes]


def read_reviews(github: GitHub, number: int) -> list[Review]:
    nodes = github.nodes("reviews", _REVIEWS, "repository.pullRequest.reviews", number=number)
    with parsing_response():
        return [
            Review(Comment.read(node), node["state"], node["commit"] and node["commit"]["oid"])
            for node in nodes
        ]


def read_approvals(github: GitHub, number: int) -> list[Approval]:
    # REST, because GraphQL types a reaction's author as a person.
    path = f"repos/{github.project}/issues/{number}/reactions"
    with parsing_response():
        return [
            Approval(Author.read(reaction["user"]), reaction["created_at"])
            for reaction in github.items("reactions", path, content="+1")
            if reaction["content"] == "+1"
        ]


def head_arrival(github: GitHub, pull: PullRequest) -> float | None:
    """When the branch became the head, by GitHub's clock; None if it has no record of that.

    Only the branch's newest move counts: an older move to the same commit predates a force-push.
    """
    if pull.source is None:
        return None
    ref = f"refs/heads/{pull.branch}"
    events = github.items("pushes", f"repos/{pull.source}/activity", ref=ref, direction="desc")
    try:
        with parsing_response():
            moves = [event for event in islice(events, 100) if event["ref"] == ref]
            newest = max(moves, key=lambda event: epoch_seconds(event["timestamp"]), default=None)
            if not newest or newest["after"] != pull.head:
                return None
            return epoch_seconds(newest["timestamp"])
    except NotFound:
        return None


def no_arrival(pull: PullRequest) -> str:
    return f"GitHub has no record of when {pull.branch} became {pull.head[:7]}"
