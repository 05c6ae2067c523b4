"""Checking overdue waits within a hook's time, and wording the result."""

import random
from typing import Any

from gitthreads.agents.hooks.conversation import Conversation
from gitthreads.briefing.digest import deadline_text, wait_facts
from gitthreads.config import environment
from gitthreads.errors import located
from gitthreads.git.repository import Repository
from gitthreads.index.index import Failures
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.model import Wait
from gitthreads.store import paths
from gitthreads.text import one_line, plural
from gitthreads.waits.checker import MAX_PARALLEL, Checker
from gitthreads.waits.trust import NOT_APPROVED, Approvals

_NAMED = 5
_ORDER = "order of waits"


def report(
    repository: Repository,
    conversation: Conversation,
    overdue: dict[str, Any],
    unreadable: Failures,
    started: float,
) -> str:
    approvals = Approvals(repository)
    # One whose approval has lapsed is still yours: the checker reports it, and does not run it.
    own = {p: wait for p, wait in overdue.items() if approvals.refusal(p, wait) != NOT_APPROVED}
    others = [path for path in overdue if path not in own]
    lines = _check(repository, own, started) if own else []
    subjects = [f"warned:{path}" for path in (*others, *unreadable)]
    if not all(subject in conversation for subject in subjects):
        conversation.remember(*subjects)
        lines += _once_a_session(others, unreadable)
    return "\n".join(lines)


def _check(repository: Repository, own: dict[str, Any], started: float) -> list[str]:
    # The longest unchecked go first. Shuffling the rest stays fair when no order can be saved.
    rank = {path: at for at, path in enumerate(read_memo(repository, _ORDER) or [])}
    order = sorted(own, key=lambda path: (rank.get(path, -1), random.random()))
    checker = Checker(
        repository, environment.HOOK_PREDICATE_TIMEOUT.read_or_default(), unattended=True
    )
    checks = checker.check_all(
        [(paths.id_of(path), path, Wait(**own[path])) for path in order],
        until=started + environment.HOOK_TOTAL_BUDGET.read_or_default(),
    )
    # The first batch had the whole time budget, so it goes to the back even without a verdict.
    had_a_turn = [path for at, path in enumerate(order) if checks[at] or at < MAX_PARALLEL]
    failing = [check for check in checks if check and check.needs_attention]
    # The waits reported now go last, so that the next prompt reports others.
    named = [check.path for check in failing[:_NAMED]]
    waiting = [path for path in order if path not in had_a_turn]
    write_memo(
        repository, _ORDER, None, [*waiting, *(p for p in had_a_turn if p not in named), *named]
    )
    lines = [
        f"- {one_line(check.id, 80)} ({check.verdict}, due {deadline_text(check.wait)}): "
        + one_line(check.why or check.wait.what or "", 200)
        + (f" [{one_line(check.detail, 200)}]" if check.verdict != "orphaned" else "")
        + f"\n  {wait_facts(check.wait, beside=check.why or check.wait.what or '')}"
        for check in failing[:_NAMED]
    ]
    if failing[_NAMED:]:
        lines.append(f"- and {len(failing) - _NAMED} more")
    if lines:
        is_sure = all(check.verdict != "unchecked" for check in failing)
        lines.insert(0, f"Waits that are overdue{' and not met' * is_sure}:")
        lines.append("Look with `gitthreads check`, then `gitthreads snooze` or `close` each.")
    if skipped := checks.count(None):
        lines.append(f"{skipped} open thread(s) not checked this turn — over budget")
    return lines


def _once_a_session(others: list[str], problems: Failures) -> list[str]:

    lines = []
    if others:
        count = plural(len(others), "overdue wait")
        lines.append(f"{count} that you did not add or trust, not run: see `gitthreads check`.")
    for path, (line, cause, _) in sorted(problems.items())[:_NAMED]:
        lines.append(f"Unreadable thread file: {one_line(located(cause, path, line), 200)}")
    if len(problems) > _NAMED:
        lines.append(f"And {len(problems) - _NAMED} more: run `gitthreads doctor`.")
    return lines
