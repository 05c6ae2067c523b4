"""Checks on the waits. No predicate is run, and GitHub is not asked."""

import shutil
from collections.abc import Iterator

from gitthreads.errors import FileError, UsageError
from gitthreads.model import Thread, Wait
from gitthreads.setup.checks.finding import Finding
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.text import shell_word
from gitthreads.waits import lint
from gitthreads.waits.builtin import Builtin
from gitthreads.waits.builtin_answers import answer
from gitthreads.waits.trust import NOT_APPROVED, Approvals


def active_waits(snapshot: Snapshot) -> Iterator[Finding]:
    for thread in snapshot.threads:
        if thread.wait and thread.active:
            for level, cause, hint in _faults(snapshot, thread, thread.wait):
                yield Finding("waits", level, cause, hint, thread.path)


def _faults(snapshot: Snapshot, thread: Thread, wait: Wait) -> Iterator[tuple[str, str, str]]:
    name, predicate = shell_word(thread.id), wait.predicate or ""
    if wait.problem or not predicate.strip():
        cause = wait.problem or "the predicate is blank"
        yield "error", f"its wait can never be met: {cause}", "fix the predicate in the file"
        return
    if wait.deadline is None:
        cause = "its deadline cannot be worked out, so it counts as overdue"
        yield "warning", cause, f"run `gitthreads snooze {name} 1d`"
    builtin = Builtin.in_predicate(predicate)
    calls_gh = any(command.program == "gh" for command in lint.commands_in(predicate))
    if (builtin.needs_github if builtin else calls_gh) and not shutil.which("gh"):
        yield "error", "its wait needs gh, which is not on the PATH", "install the GitHub CLI"
    if builtin and not builtin.needs_github:
        try:
            answer(builtin, snapshot.repository, 1)
        except FileError as error:
            yield "error", f"its wait is broken: {error}", "fix the predicate in the file"
    refusal = Approvals(snapshot.repository).refusal(thread.path, vars(wait))
    if refusal and (not builtin or wait.overdue):
        if builtin:
            cause = (
                "its wait is overdue, and the prompt hook watches only those you added or trusted"
            )
        elif refusal == NOT_APPROVED:
            cause = "its predicate is not approved, so it is never run"
        else:
            cause = f"its predicate is not run: {refusal}"
        yield "warning", cause, f"read it, and decide, with `gitthreads trust {name}`"
    try:
        lint.refuse_always_true(predicate)
    except UsageError as error:
        yield "warning", error.message, "make the predicate exit 1 when the answer is no"
