"""`checks-pass`: every check passed, and none that should run is missing."""

from typing import Any

from gitthreads.github.checks import PASSING, ROLLUP, CommitCheck, latest_runs, read_checks
from gitthreads.github.client import GitHub
from gitthreads.github.errors import GraphQLRefused
from gitthreads.github.process import parsing_response
from gitthreads.github.rest import pull_with_checks
from gitthreads.text import plural

# `refUpdateRule` is the part of a branch's protection that needs no admin rights to read.
_EXPECTED = """query ExpectedChecks($owner: String!, $name: String!, $number: Int!,
    $after: String, $output: Boolean = false) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    state mergeable headRefOid
    baseRef {
      refUpdateRule { requiredStatusCheckContexts }
      rules(first: 100) { nodes { parameters {
        ... on RequiredStatusChecksParameters { requiredStatusChecks { context } } } } } }
    commits(last: 1) { nodes { commit { oid ROLLUP checkSuites(last: 100) { nodes {
      status conclusion workflowRun { event workflow { name } } } } } } } } } }"""
_EXPECTED = _EXPECTED.replace("ROLLUP", ROLLUP)


def checks_pass(github: GitHub, number: int) -> tuple[bool, str]:
    def read_pull() -> dict[str, Any]:
        try:
            return github.query(_EXPECTED, "repository.pullRequest", number=number)
        except GraphQLRefused:
            return pull_with_checks(github, number)

    with parsing_response():
        pull = read_pull()
        head, is_open = pull["headRefOid"], pull["state"] == "OPEN"
        checks = _checks(github, pull)
        faults = [_describe(one.name, one.event, one.outcome) for one in checks if not one.passed]
        faults += _workflows_without_jobs(pull, checks)
        if is_open:
            missing = _required(pull["baseRef"] or {}) - {check.name for check in checks}
            faults += [f"{name} is required and has not reported" for name in sorted(missing)]
            if pull["mergeable"] == "UNKNOWN" and not faults:
                pull = read_pull()  # GitHub starts to work it out when it is first asked
            if pull["mergeable"] == "CONFLICTING":
                faults.insert(0, "it has conflicts, so its pull_request workflows do not run")
            elif not faults and (pull["mergeable"] == "UNKNOWN" or pull["headRefOid"] != head):
                faults.append("GitHub has not yet worked out whether it has conflicts")
    if not checks and not faults:
        return False, "no checks reported"
    return not faults, ", ".join(faults) or f"{plural(len(checks), 'check')} passed"


def _checks(github: GitHub, pull: dict[str, Any]) -> list[CommitCheck]:
    """They usually came with the pull request. The prompt hook has time for few calls."""
    for commit in (node["commit"] for node in pull["commits"]["nodes"]):
        page = commit["statusCheckRollup"] or {"contexts": {"nodes": [], "totalCount": 0}}
        nodes, total = page["contexts"]["nodes"], page["contexts"]["totalCount"]
        if commit["oid"] == pull["headRefOid"] and len(nodes) == total:
            return latest_runs(nodes)
    return read_checks(github, pull["headRefOid"])


def _required(base: dict[str, Any]) -> set[str]:
    """The checks that branch protection and rulesets ask for."""
    names = set((base.get("refUpdateRule") or {}).get("requiredStatusCheckContexts") or ())
    for rule in (base.get("rules") or {}).get("nodes") or ():
        listed = (rule["parameters"] or {}).get("requiredStatusChecks") or ()
        names.update(check["context"] for check in listed)
    return names


def _workflows_without_jobs(pull: dict[str, Any], checks: list[CommitCheck]) -> list[str]:
    """One that is queued, awaits approval or could not start has no check to show for it."""
    latest = {
        (run["workflow"]["name"], run["event"]): suite["conclusion"] or suite["status"]
        for node in pull["commits"]["nodes"]
        for suite in (node["commit"]["checkSuites"] or {}).get("nodes") or ()
        if (run := suite["workflowRun"])
    }
    reported = {(check.workflow, check.event) for check in checks}
    return [
        _describe(*workflow, outcome)
        for workflow, outcome in latest.items()
        if workflow not in reported and outcome not in PASSING
    ]


def _describe(name: str, event: str | None, outcome: str) -> str:
    return f"{name}{f' ({event})' if event else ''} {outcome.lower().replace('_', ' ')}"
