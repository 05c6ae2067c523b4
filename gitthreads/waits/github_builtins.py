"""The built-ins that ask GitHub. They parse gh's JSON, since its exit code is not the answer."""

import json
from typing import Any

from gitthreads.github.process import command_failure, malformed, run_gh
from gitthreads.text import one_line, plural

_PASSING = ("SUCCESS", "NEUTRAL", "SKIPPED")
_MAINTAINERS = ("OWNER", "MEMBER", "COLLABORATOR")


def ask_github(folder: str, kind: str, number: str, seconds: float) -> tuple[bool, str]:
    noun, fields, interpret = {
        "pr-approved": ("pr", "reviewDecision,latestReviews", _approved),
        "pr-merged": ("pr", "state", _merged),
        "checks-pass": ("pr", "statusCheckRollup", _checks_pass),
        "issue-closed": ("issue", "state", _closed),
    }[kind]
    done = run_gh(folder, [noun, "view", number, "--json", fields], b"", seconds)
    if done.returncode != 0:
        raise command_failure(done)
    try:
        is_met, detail = interpret(json.loads(done.stdout))
    except (ValueError, LookupError, TypeError, AttributeError):
        raise malformed() from None
    return is_met, one_line(f"#{number}: {detail}", 200)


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


def _checks_pass(pull: dict[str, Any]) -> tuple[bool, str]:
    # A check that was run again is listed again; one that has not started is the newest.
    runs = sorted(pull["statusCheckRollup"] or [], key=_started)
    latest = {
        (run.get("workflowName"), run.get("name") or run["context"]): _outcome(run) for run in runs
    }
    failing = [
        f"{name} {_readable(end)}" for (_, name), end in latest.items() if end not in _PASSING
    ]
    if not latest:
        return False, "no checks reported"
    return not failing, ", ".join(failing) or f"{plural(len(latest), 'check')} passed"


def _started(run: dict[str, Any]) -> str:
    started = run.get("startedAt") or ""
    return "9999" if started < "1970" and run.get("status") not in (None, "COMPLETED") else started


def _outcome(run: dict[str, Any]) -> str:
    finished = run.get("conclusion") if run.get("status") == "COMPLETED" else run.get("status")
    return str(run.get("state") or finished or "PENDING")


def _state(item: dict[str, Any]) -> str:
    if item["state"] not in ("OPEN", "CLOSED", "MERGED"):
        raise ValueError(item["state"])
    return str(item["state"])


def _readable(constant: str) -> str:
    return constant.lower().replace("_", " ")
