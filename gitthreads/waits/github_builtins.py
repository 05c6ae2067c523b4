"""The built-ins that ask GitHub. They parse gh's JSON, since its exit code is not the answer."""

import time
from typing import Any

from gitthreads.github.client import GitHub
from gitthreads.github.process import ask_gh
from gitthreads.text import one_line
from gitthreads.waits.checks_pass import checks_pass

_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")


def ask_github(folder: str, kind: str, number: str, seconds: float) -> tuple[bool, str]:
    if kind == "checks-pass":
        github = GitHub(folder, timeout=seconds, deadline=time.monotonic() + seconds)
        is_met, detail = checks_pass(github, int(number))
    else:
        is_met, detail = _view(folder, kind, number, seconds)
    return is_met, one_line(f"#{number}: {detail}", 200)


def _view(folder: str, kind: str, number: str, seconds: float) -> tuple[bool, str]:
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
