"""Answering a built-in predicate, from the work tree or from GitHub."""

import os
import time
from typing import Any

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.repository import Repository, in_work_tree
from gitthreads.github.checks import PASSING, ROLLUP, CommitCheck, latest_runs, read_checks
from gitthreads.github.client import GitHub
from gitthreads.github.errors import GraphQLRefused
from gitthreads.github.process import parsing_response
from gitthreads.github.rest import pull_with_checks, pull_with_reviews, state_of
from gitthreads.store import paths
from gitthreads.system.files import as_file_error
from gitthreads.text import SHARED, one_line, plural
from gitthreads.threads.names.lookup import load_named
from gitthreads.waits.builtin import Builtin

_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")
_REVIEWS = """query Approval($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewDecision latestReviews(first: 100) { nodes { state authorAssociation } } } } }"""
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


def answer(builtin: Builtin, repository: Repository, seconds: float) -> tuple[bool, str]:
    """The answer, and a line of detail. FileError means "unknown", not "no"."""
    try:
        if builtin.needs_github:
            return _ask_github(repository.root, builtin.kind, builtin.argument, seconds)
        if builtin.kind == "file-exists":
            return _file_exists(repository, builtin.argument)
        return _thread_resolved(repository, builtin.argument)
    except GitthreadsError as error:
        raise FileError(f"could not ask: {error}", hint=error.hint) from error


def _file_exists(repository: Repository, path: str) -> tuple[bool, str]:
    try:
        os.stat(in_work_tree(repository, path))
    except (FileNotFoundError, NotADirectoryError):
        return False, f"{path} does not exist"
    except OSError as error:
        raise as_file_error("read", path, error) from error
    return True, f"{path} exists"


def _thread_resolved(repository: Repository, thread_id: str) -> tuple[bool, str]:
    thread = load_named(repository, f"{SHARED}:{thread_id}").thread
    # A prefix could come to mean another thread, and the wait would be met by the wrong one.
    if paths.folded(thread.id) != paths.folded(thread_id):
        raise FileError(f"no thread has the id {thread_id}", hint=f"did you mean {thread.id}?")
    return not thread.active, f"{thread.id} is {thread.status}"


def _ask_github(folder: str, kind: str, number: str, seconds: float) -> tuple[bool, str]:
    github = GitHub(folder, timeout=seconds, deadline=time.monotonic() + seconds)
    github.find_project_by_remote()
    ask = {
        "checks-pass": checks_pass,
        "pr-approved": _approved,
        "pr-merged": _merged,
        "issue-closed": _closed,
    }[kind]
    with parsing_response():
        is_met, detail = ask(github, int(number))
    return is_met, one_line(f"#{number}: {detail}", 200)


def _approved(github: GitHub, number: int) -> tuple[bool, str]:
    try:
        pull = github.query(_REVIEWS, "repository.pullRequest", number=number)
        reviews = (pull["latestReviews"] or {}).get("nodes") or []
    except GraphQLRefused:
        pull = pull_with_reviews(github, number)
        reviews = pull["latestReviews"]
    if decision := pull["reviewDecision"]:
        return decision == "APPROVED", _readable(decision)
    # Without required reviews there is no decision. Anyone can approve, so count maintainers only.
    states = {review["state"] for review in reviews if review["authorAssociation"] in _MAINTAINERS}
    if "CHANGES_REQUESTED" in states:
        return False, "changes requested"
    if "APPROVED" not in states:
        return False, "no approval yet"
    if pull.get("isBlocked"):
        return (
            False,
            "has an approval, but cannot be merged yet; REST does not say if it needs more",
        )
    return True, "approved"


def _merged(github: GitHub, number: int) -> tuple[bool, str]:
    state = state_of(github.get(f"pulls/{number}"))
    return state == "MERGED", "closed without merging" if state == "CLOSED" else _readable(state)


def _closed(github: GitHub, number: int) -> tuple[bool, str]:
    state = state_of(github.get(f"issues/{number}"))
    return state != "OPEN", _readable(state)


def _readable(constant: str) -> str:
    return constant.lower().replace("_", " ")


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
    """Those in the pull request's own answer if they are complete, which saves a call."""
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
