"""The mock's GraphQL objects as GitHub's REST API gives them, with the fields that we read.

Their names and types are those of GitHub's OpenAPI description (@octokit/openapi 24.0.0).
"""

from zlib import crc32


def issue(item):
    return {"number": item["number"], "state": "open" if item["state"] == "OPEN" else "closed"}


def pull(item, head):
    mergeable = item["mergeable"]() if callable(item["mergeable"]) else item["mergeable"]
    return issue(item) | {
        "merged": item["state"] == "MERGED",
        "mergeable": {"MERGEABLE": True, "CONFLICTING": False}.get(mergeable),
        "mergeable_state": item.get("mergeStateStatus", "CLEAN").lower(),
        "head": {"sha": head},
        "base": {"ref": item["baseRefName"]},
    }


def branch(item):
    base = item.get("baseRef", {})
    contexts = base.get("refUpdateRule", {}).get("requiredStatusCheckContexts", [])
    protection = {"required_status_checks": {"contexts": contexts}}
    return {"protected": bool(base), "protection": protection}


def rules(item):
    def rule(given):
        if not given:
            return {"type": "deletion"}
        parameters = {"required_status_checks": given["requiredStatusChecks"]}
        return {"type": "required_status_checks", "parameters": parameters}

    return [rule(each["parameters"]) for each in item["baseRef"].get("rules", [])]


def reviews(item):
    return [
        {
            "id": number,
            "user": {"login": review["author"]["login"]},
            "state": review["state"],
            "author_association": review["authorAssociation"],
        }
        for number, review in enumerate(item["reviews"])
    ]


def statuses(checks):
    latest = {check["context"]: check for check in checks if "context" in check}
    return [
        {"id": at, "context": name, "state": it["state"].lower(), "created_at": it["createdAt"]}
        for at, (name, it) in enumerate(latest.items())
    ]


def check_runs(checks):
    return [
        _outcome(check)
        | {
            "id": number,
            "name": check["name"],
            "started_at": check["startedAt"],
            "completed_at": check["completedAt"],
            "app": check["checkSuite"]["app"],
            "check_suite": {"id": _id_of(check["checkSuite"]["workflowRun"])},
        }
        for number, check in enumerate(checks)
        if "name" in check
    ][::-1]


def workflow_runs(checks, suites):
    every = [*suites, *(check | check["checkSuite"] for check in checks if "name" in check)]
    runs = {_id_of(each["workflowRun"]): each for each in every if each.get("workflowRun")}
    return [
        _outcome(each)
        | {"id": id, "check_suite_id": id, "event": each["workflowRun"]["event"]}
        | each["workflowRun"]["workflow"]
        for id, each in runs.items()
    ][::-1]


def _outcome(item):
    conclusion = item["conclusion"] and item["conclusion"].lower()
    return {"status": item["status"].lower(), "conclusion": conclusion}


def _id_of(run):
    return crc32(repr(run).encode())
