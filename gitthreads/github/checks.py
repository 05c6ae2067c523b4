"""A commit's check runs and statuses."""

from typing import Any, NamedTuple

from gitthreads.github.client import GitHub
from gitthreads.github.process import parsing_response

# A commit's fields, in a query that declares `$after` and `$output`.
ROLLUP = """statusCheckRollup { contexts(first: 100, after: $after) {
  totalCount pageInfo { hasNextPage endCursor } nodes {
    ... on StatusContext { id context state createdAt description targetUrl creator { login } }
    ... on CheckRun {
      id name status conclusion startedAt completedAt detailsUrl
      ... @include(if: $output) { title summary text }
      checkSuite { app { slug } workflowRun { event workflow { name } } } } } } }"""
_CHECKS = f"""query Checks($owner: String!, $name: String!, $commit: GitObjectID!, $after: String,
    $output: Boolean!) {{
  repository(owner: $owner, name: $name) {{
    object(oid: $commit) {{ ... on Commit {{ {ROLLUP} }} }} }} }}"""
PASSING = ("SUCCESS", "NEUTRAL", "SKIPPED")


class CommitCheck(NamedTuple):
    """`outcome` is GitHub's conclusion, or its status until there is one. `output` is untrusted."""

    name: str
    workflow: str | None
    event: str | None
    app: str | None
    outcome: str
    started_at: str | None
    finished_at: str | None
    output: str
    url: str

    @property
    def passed(self) -> bool:
        return self.outcome in PASSING


def read_checks(github: GitHub, commit: str, *, output: bool = False) -> list[CommitCheck]:
    """The latest run of each check. As in gh, a check is a name, a workflow and an event."""
    path = "repository.object.statusCheckRollup?.contexts"
    return latest_runs(github.nodes("checks", _CHECKS, path, commit=commit, output=output))


def latest_runs(nodes: list[dict[str, Any]]) -> list[CommitCheck]:
    with parsing_response():
        runs = [_status(node) if "context" in node else _run(node) for node in nodes]
    runs.sort(key=lambda run: run.started_at or run.finished_at or "9999")  # queued is newest
    return list({(run.name, run.workflow, run.event, run.app): run for run in runs}.values())


def _run(node: dict[str, Any]) -> CommitCheck:
    app, run = node["checkSuite"]["app"], node["checkSuite"]["workflowRun"]
    is_finished = node["status"] == "COMPLETED"
    return CommitCheck(
        node["name"],
        run and run["workflow"]["name"],
        run and run["event"],
        app and app["slug"],
        (node["conclusion"] if is_finished else node["status"]) or "PENDING",
        node["startedAt"],
        (node["completedAt"] or node["startedAt"]) if is_finished else None,
        "\n\n".join(filter(None, map(node.get, ("title", "summary", "text")))),
        node["detailsUrl"] or "",
    )


def _status(node: dict[str, Any]) -> CommitCheck:
    return CommitCheck(
        node["context"],
        None,
        None,
        node["creator"] and node["creator"]["login"],
        node["state"],
        node["createdAt"],
        None if node["state"] in ("PENDING", "EXPECTED") else node["createdAt"],
        node["description"] or "",
        node["targetUrl"] or "",
    )
