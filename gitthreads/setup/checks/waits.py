"""Checks on the waits and seats. No predicate is run, and GitHub is not asked."""

import re
import shutil
from collections.abc import Iterator

from gitthreads.errors import FileError, UsageError
from gitthreads.model import Thread, Wait
from gitthreads.setup.checks.finding import Finding, from_error
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.text import shell_word
from gitthreads.waits import lint
from gitthreads.waits.builtin import Builtin
from gitthreads.waits.builtin_answers import answer
from gitthreads.waits.trust import NOT_APPROVED, Approvals
from gitthreads.watch.heartbeats import Heartbeats
from gitthreads.watch.seats.registry import Seats

_SENDS_KEYS = re.compile(r"\bsend-keys\b|\btmux\b.*\ssend(-k\w*)?\s", re.DOTALL)
_DANGER = "uses tmux send-keys, whose Enter would approve a permission prompt"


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


def raw_keys(snapshot: Snapshot) -> Iterator[Finding]:
    errors: list[FileError] = []
    for seat in Seats(snapshot.repository).all(errors).values():
        if _SENDS_KEYS.search(seat.ring):
            hint = f"run `gitthreads seat register {shell_word(seat.name)} --tmux TARGET`"
            yield Finding("seats", "warning", f"the ring of {seat.name} {_DANGER}", hint)
    for beat in Heartbeats(snapshot.repository).all(errors):
        if beat.armed and _SENDS_KEYS.search(" ".join(beat.command)):
            seat_word, label = shell_word(beat.seat), shell_word(beat.label)
            arm = f"gitthreads heartbeat --as {seat_word} --label {label}"
            hint = f"run `{arm} -- gitthreads seat ring {seat_word}`"
            yield Finding("seats", "warning", f"the heartbeat {beat.label} {_DANGER}", hint)
    yield from (from_error("seats", error) for error in errors)
