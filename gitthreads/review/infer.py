"""Which pull request is meant when none is named."""

from typing import Any

from gitthreads.git import remotes
from gitthreads.git.config import get_config
from gitthreads.git.refs import current_branch
from gitthreads.git.repository import Repository
from gitthreads.github.client import GitHub, Project
from gitthreads.github.process import parsing_response
from gitthreads.review.errors import NoPullRequestError, SeveralPullRequestsError
from gitthreads.review.pulls import PAGE_FIELDS
from gitthreads.text import one_line

_OPEN = f"""query OpenPulls($owner: String!, $name: String!, $after: String) {{
  repository(owner: $owner, name: $name) {{
    pullRequests(states: OPEN, first: 100, after: $after) {{ {PAGE_FIELDS} nodes {{
      id number title headRefName
      headRepository {{ nameWithOwner defaultBranchRef {{ name }} }} }} }} }} }}"""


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
