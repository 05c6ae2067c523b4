"""Answering a built-in predicate, from the work tree or from GitHub."""

import os
import time

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.repository import Repository, in_work_tree
from gitthreads.github.client import GitHub
from gitthreads.github.errors import GraphQLRefused
from gitthreads.github.process import parsing_response
from gitthreads.github.rest import pull_with_reviews, state_of
from gitthreads.store import paths
from gitthreads.system.files import as_file_error
from gitthreads.text import SHARED, one_line
from gitthreads.threads.names.lookup import load_named
from gitthreads.waits.builtin import Builtin
from gitthreads.waits.checks_pass import checks_pass

_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")
_REVIEWS = """query Approval($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewDecision latestReviews(first: 100) { nodes { state authorAssociation } } } } }"""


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
