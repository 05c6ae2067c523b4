"""Reading a pull request, and telling which is meant when none is named."""

import re
from typing import Any, NamedTuple

from gitthreads.errors import UsageError
from gitthreads.git import remotes
from gitthreads.git.clone import get_config
from gitthreads.git.refs import current_branch
from gitthreads.git.repository import Repository
from gitthreads.github.client import GitHub, Project
from gitthreads.github.errors import GitHubError
from gitthreads.github.process import parsing_response
from gitthreads.review.errors import NoPullRequestError, NotOpenError, SeveralPullRequestsError
from gitthreads.review.reviewers import Author
from gitthreads.text import one_line
from gitthreads.times import parse_timestamp

COMMENT_FIELDS = "id body createdAt url viewerDidAuthor author { __typename login }"
PAGE_FIELDS = "totalCount pageInfo { hasNextPage endCursor }"
_LARGEST_NUMBER = 2**31 - 1
_OPEN = f"""query OpenPulls($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequests(states: OPEN, first: 100, after: $after) {{ {PAGE_FIELDS} nodes {{
      id number title headRefName
      headRepository {{ nameWithOwner defaultBranchRef {{ name }} }} }} }} }} }}"""


def connection_query(operation: str, connection: str, fields: str) -> str:
    """The query for one page of one of a pull request's lists."""
    return f"""query {operation}($owner: String!, $name: String!, $number: Int!, $after: String) {{
      repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{
        {connection}(first: 100, after: $after) {{ {PAGE_FIELDS} nodes {{ {fields} }} }} }} }} }}"""


_PULL = """query Pull($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { defaultBranchRef { name } pullRequest(number: $number) {
    id state createdAt baseRefName headRefName headRefOid
    headRepository { nameWithOwner defaultBranchRef { name } } } } }"""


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


def no_arrival(pull: PullRequest) -> str:
    return f"GitHub has no record of when {pull.branch} became {pull.head[:7]}"


def infer_pull(repository: Repository, github: GitHub) -> int:
    """The only open pull request, else the only one from the current branch."""
    found = github.nodes("open pull requests", _OPEN, "repository.pullRequests")
    if not found:
        raise NoPullRequestError(f"{github.project} has no open pull request")
    with parsing_response():
        meant = found if len(found) == 1 else _from_current_branch(repository, github, found)
        if len(meant) == 1:
            return int(meant[0]["number"])
        listed = "".join(f"\n  #{one['number']} {one_line(one['title'], 66)}" for one in found)
    raise SeveralPullRequestsError(
        f"{github.project} has {len(found)} open pull requests:{listed}",
        hint="name one with `--pr NUMBER`",
    )


def _from_current_branch(
    repository: Repository, github: GitHub, pulls: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """The repository must match too, since a stranger's fork can have a branch of this name."""
    if (branch := current_branch(repository)) is None:
        return []
    addresses = remotes.push_addresses(repository)
    keys = (f"branch.{branch}.pushRemote", "remote.pushDefault", f"branch.{branch}.remote")
    chosen = [remote for key in keys if (remote := get_config(repository, key))]
    urls = [*(addresses.get(remote, remote) for remote in chosen), *addresses.values()]
    for project in [*filter(None, map(Project.from_url, urls)), github.project]:
        if own := [
            pull
            for pull in pulls
            if pull["headRefName"] == branch
            and (source := pull["headRepository"])
            and source["nameWithOwner"].lower() == str(project).lower()
            and (source["defaultBranchRef"] or {}).get("name") != branch
        ]:
            return own
    return []
