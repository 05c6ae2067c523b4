"""Answering a built-in predicate, from the work tree or from GitHub."""

import os
import time
from typing import Any

from gitthreads.errors import FileError, GitthreadsError
from gitthreads.git.repository import Repository, in_work_tree
from gitthreads.github.client import GitHub
from gitthreads.github.process import ask_gh
from gitthreads.store import paths
from gitthreads.system.files import as_file_error
from gitthreads.text import SHARED, one_line
from gitthreads.threads.names.lookup import load_named
from gitthreads.waits.builtin import Builtin
from gitthreads.waits.checks_pass import checks_pass

_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")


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
    if kind == "checks-pass":
        github = GitHub(folder, timeout=seconds, deadline=time.monotonic() + seconds)
        is_met, detail = checks_pass(github, int(number))
    else:
        is_met, detail = _view(folder, kind, number, seconds)
    return is_met, one_line(f"#{number}: {detail}", 200)


def _view(folder: str, kind: str, number: str, seconds: float) -> tuple[bool, str]:
    """It parses gh's JSON, since gh's exit code is not the answer."""
    noun, fields, interpret = {
        "pr-approved": ("pr", "reviewDecision,latestReviews", _approved),
        "pr-merged": ("pr", "state", _merged),
        "issue-closed": ("issue", "state", _closed),
    }[kind]
    return ask_gh(folder, [noun, "view", number, "--json", fields], seconds, interpret)


def _approved(pull: dict[str, Any]) -> tuple[bool, str]:
    if decision := pull["reviewDecision"]:
        return decision == "APPROVED", _readable(decision)
    # Without required reviews there is no decision. Anyone can approve, so count maintainers only.
    reviews = pull["latestReviews"] or []
    states = {review["state"] for review in reviews if review["authorAssociation"] in _MAINTAINERS}
    if "CHANGES_REQUESTED" in states:
        return False, "changes requested"
    return (True, "approved") if "APPROVED" in states else (False, "no approval yet")


def _merged(pull: dict[str, Any]) -> tuple[bool, str]:
    state = _state(pull)
    return state == "MERGED", "closed without merging" if state == "CLOSED" else _readable(state)


def _closed(issue: dict[str, Any]) -> tuple[bool, str]:
    return _state(issue) != "OPEN", _readable(_state(issue))


def _state(item: dict[str, Any]) -> str:
    if item["state"] not in ("OPEN", "CLOSED", "MERGED"):
        raise ValueError(item["state"])
    return str(item["state"])


def _readable(constant: str) -> str:
    return constant.lower().replace("_", " ")
