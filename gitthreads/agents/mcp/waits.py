"""The tools for waits."""

from typing import Annotated

from pydantic import Field

from gitthreads.agents.mcp.call import Call, Ref, Reply
from gitthreads.store.packages import packages_notice
from gitthreads.waits import Waits
from gitthreads.waits.builtin import Builtin

When = Annotated[str, Field(description="From now (45m, 2h, 1d, 1w), or an ISO 8601 time")]


def add_wait(
    call: Call,
    what: str,
    why: Annotated[str, Field(description="What it blocks")],
    expected_by: When,
    until: Annotated[
        str | None,
        Field(
            description="pr-approved:N, pr-merged:N, checks-pass:N, issue-closed:N, "
            "file-exists:PATH or thread-resolved:ID"
        ),
    ] = None,
    predicate: Annotated[
        str | None, Field(description="A shell command that exits 0 only when it has happened")
    ] = None,
) -> Reply:
    """Open a thread that waits for something. Give `until` if you can, or else `predicate`,
    which is never run until the user approves it in a terminal."""
    waits = Waits(call.store)
    if predicate and not Builtin.in_predicate(predicate):
        call.remarks.append("it is not run until the user approves it: `gitthreads trust`")
    return call.write(
        lambda: waits.add(
            what, why, expected_by=expected_by, predicate=predicate, until=until, approve=False
        )
    )


def check_waits(call: Call, ref: Ref | None = None) -> Reply:
    """Ask now whether one wait, or each, has come true: met, waiting, orphaned (overdue), broken
    or untrusted (not run). It runs only built-ins and commands that the user has approved."""
    checks = Waits(call.store).check(ref)
    if ref is None and (packages := packages_notice(call.store.repository)):
        call.remarks.append(packages)
    return call.reply({"checks": [check.to_json() for check in checks]}, checks.problems)
