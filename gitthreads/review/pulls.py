"""Reading a pull request: its state, comments, reviews and reactions."""

import re
from itertools import islice
from typing import Any, NamedTuple

from gitthreads.errors import UsageError
from gitthreads.github.client import GitHub, Project
from gitthreads.github.errors import GitHubError, NotFound
from gitthreads.github.process import parsing_response
from gitthreads.review.errors import NotOpenError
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
    id state createdAt baseRefName headRefName headRefOid
    headRepository { nameWithOwner defaultBranchRef { name } } } } }"""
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
    created_at: str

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


class ReviewRequest(NamedTuple):
    reviewer: Author | None
    time: float


class Push(NamedTuple):
    commit: str
    time: float


class Approval(NamedTuple):
    """A +1 on the pull request."""

    author: Author | None
    created_at: str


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
            pull["createdAt"],
        )


def read_description(github: GitHub, number: int) -> Comment:
    """The description as a comment, with the author and time of its last edit."""
    pull = github.query(_DESCRIPTION, "repository.pullRequest", number=number)
    with parsing_response():
        edited_at = pull["lastEditedAt"] or pull["createdAt"]
        return Comment(Author.read(pull["editor"]), pull["body"], edited_at, pull["url"], False)


def read_comments(github: GitHub, number: int) -> list[EditedComment]:
    nodes = github.nodes("comments", _COMMENTS, "repository.pullRequest.comments", number=number)
    with parsing_response():
        return [EditedComment(Comment.read(node), node["updatedAt"]) for node in nodes]


def read_reviews(github: GitHub, number: int) -> list[Review]:
    nodes = github.nodes("reviews", _REVIEWS, "repository.pullRequest.reviews", number=number)
    with parsing_response():
        return [_review(node) for node in nodes]


def _review(node: dict[str, Any]) -> Review:
    inline = node["comments"]["nodes"]
    starts_threads = any(comment["replyTo"] is None for comment in inline)
    says_nothing = node["state"] == "COMMENTED" and not node["body"].strip()
    is_reply = says_nothing and bool(inline) and not starts_threads
    commit = node["commit"] and node["commit"]["oid"]
    return Review(Comment.read(node), node["state"], commit, starts_threads, is_reply)


def read_open_threads(github: GitHub, number: int) -> list[ThreadStart]:
    path = "repository.pullRequest.reviewThreads"
    nodes = github.nodes("review threads", _THREAD_STARTS, path, number=number)
    with parsing_response():
        firsts = [node["comments"]["nodes"][0] for node in nodes if not node["isResolved"]]
        return [
            ThreadStart(Author.read(one["author"]), (one["originalCommit"] or {}).get("oid"))
            for one in firsts
        ]


def read_review_requests(github: GitHub, number: int) -> list[ReviewRequest]:
    timeline = github.query(_REQUESTS, "repository.pullRequest.timelineItems", number=number)
    with parsing_response():
        return [
            ReviewRequest(Author.read(one["requestedReviewer"]), epoch_seconds(one["createdAt"]))
            for one in timeline["nodes"]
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


def read_heads(github: GitHub, pull: PullRequest) -> list[Push]:
    """The heads that the pull request has had, newest first, by GitHub's clock.

    It is empty unless the branch's newest move made the current head: an older move to the same
    commit predates a force-push.
    """
    if pull.source is None:
        return []
    ref = f"refs/heads/{pull.branch}"
    events = github.items("pushes", f"repos/{pull.source}/activity", ref=ref, direction="desc")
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


def no_arrival(pull: PullRequest) -> str:
    return f"GitHub has no record of when {pull.branch} became {pull.head[:7]}"
