"""A pull request by REST, in GraphQL's shape, for a network that refuses GraphQL.

It takes several calls where GraphQL takes one, and REST has no review decision.
"""

from typing import Any
from urllib.parse import quote

from gitthreads.github.client import GitHub

Node = dict[str, Any]
# The states of a pull request that has all the reviews that its base requires.
_UNBLOCKED = ("clean", "unstable", "has_hooks")


def state_of(item: Node) -> str:
    """OPEN, CLOSED or MERGED, of a pull request or an issue."""
    return "MERGED" if item.get("merged") else {"open": "OPEN", "closed": "CLOSED"}[item["state"]]


def pull_with_reviews(github: GitHub, number: int) -> Node:
    """`isBlocked` says that a protected base may want more approvals than it has."""
    pull = github.get(f"pulls/{number}")
    latest = {
        (review["user"] or {}).get("login"): review
        for review in github.items("reviews", f"repos/{github.project}/pulls/{number}/reviews")
        if review["state"] not in ("COMMENTED", "PENDING")
    }
    is_held = state_of(pull) == "OPEN" and pull["mergeable_state"] not in _UNBLOCKED
    return {
        "reviewDecision": None,
        "isBlocked": is_held and github.get(_base(pull))["protected"],
        "latestReviews": [
            {"state": review["state"], "authorAssociation": review["author_association"]}
            for review in latest.values()
        ],
    }


def pull_with_checks(github: GitHub, number: int) -> Node:
    pull = github.get(f"pulls/{number}")
    head, root = pull["head"]["sha"], f"repos/{github.project}"
    runs = github.items("workflow runs", f"{root}/actions/runs", "workflow_runs", head_sha=head)
    suites = {run["check_suite_id"]: _suite(run) for run in reversed(list(runs))}  # oldest first
    checks = github.items("checks", f"{root}/commits/{head}/check-runs", "check_runs", filter="all")
    statuses = github.items("statuses", f"{root}/commits/{head}/status", "statuses")
    nodes = [*(_check(check, suites) for check in checks), *map(_status, statuses)]
    commit = {
        "oid": head,
        "statusCheckRollup": {"contexts": {"nodes": nodes, "totalCount": len(nodes)}},
        "checkSuites": {"nodes": list(suites.values())},
    }
    required = _required(github, pull) if state_of(pull) == "OPEN" else []
    return {
        "state": state_of(pull),
        "mergeable": {True: "MERGEABLE", False: "CONFLICTING", None: "UNKNOWN"}[pull["mergeable"]],
        "headRefOid": head,
        "baseRef": {"refUpdateRule": {"requiredStatusCheckContexts": required}},
        "commits": {"nodes": [{"commit": commit}]},
    }


def _base(pull: Node) -> str:
    return f"branches/{quote(pull['base']['ref'])}"


def _required(github: GitHub, pull: Node) -> list[str]:
    branch = github.get(_base(pull))
    if not branch["protected"]:  # a plan without rulesets refuses to list them
        return []
    names = list(branch["protection"].get("required_status_checks", {}).get("contexts", ()))
    for rule in github.get(f"rules/{_base(pull)}?per_page=100"):
        if rule["type"] == "required_status_checks":
            names += (check["context"] for check in rule["parameters"]["required_status_checks"])
    return names


def _outcome(item: Node) -> Node:
    return {key: (item[key] or "").upper() for key in ("status", "conclusion")}


def _suite(run: Node) -> Node:
    workflow = {"event": run["event"], "workflow": {"name": run.get("name") or "a workflow"}}
    return {**_outcome(run), "workflowRun": workflow}


def _check(check: Node, suites: dict[int, Node]) -> Node:
    run = suites.get((check["check_suite"] or {}).get("id", 0), {}).get("workflowRun")
    return {
        **_outcome(check),
        "name": check["name"],
        "startedAt": check["started_at"],
        "completedAt": check["completed_at"],
        "detailsUrl": None,
        "checkSuite": {"app": check["app"], "workflowRun": run},
    }


def _status(status: Node) -> Node:
    known = {"context": status["context"], "state": status["state"].upper()}
    blank = dict.fromkeys(("creator", "description", "targetUrl"))
    return {**known, **blank, "createdAt": status["created_at"]}
