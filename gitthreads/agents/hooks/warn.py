"""Before each prompt: report the waits that are overdue and not met."""

from __future__ import annotations

import os
import time
from zlib import crc32

from gitthreads.config import environment
from gitthreads.errors import located
from gitthreads.git.repository import Repository
from gitthreads.store import paths
from gitthreads.store.cache.catalog import read_views
from gitthreads.store.cache.sections import read_sections, write_sections
from gitthreads.text import one_line, plural

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from gitthreads.store.cache.catalog import Views

_NAMED = 5
_SESSIONS_REMEMBERED = 50


def warning(repository: Repository, session: str, views: Views | None = None) -> str:
    started = time.monotonic()
    views = views or read_views(repository, "waits")
    overdue = {path: wait for path, (due, wait) in views["waits"].items() if _is_overdue(due, wait)}
    if not overdue and not views["problems"]:
        return ""
    from gitthreads.waits.trust import NOT_APPROVED, Approvals

    approvals = Approvals(repository)
    # One whose approval has lapsed is still yours: the checker reports it, and does not run it.
    own = {p: wait for p, wait in overdue.items() if approvals.refusal(p, wait) != NOT_APPROVED}
    others = [path for path in overdue if path not in own]
    state = _WarnState(repository)
    lines = _check(repository, own, state, started) if own else []
    if state.has_unreported(session, [*others, *views["problems"]]):
        lines += _once_a_session(others, views["problems"])
    state.save()
    return "\n".join(lines)


def _is_overdue(due: float | None, wait: dict[str, Any]) -> bool:
    if due is not None:
        return due <= time.time()
    from gitthreads.times import is_overdue

    return is_overdue(wait["expected_by"], wait["opened_at"])


def _check(
    repository: Repository, own: dict[str, Any], state: _WarnState, started: float
) -> list[str]:
    from gitthreads.briefing.digest import deadline_text
    from gitthreads.briefing.wait_facts import wait_facts
    from gitthreads.model import Wait
    from gitthreads.secrets import mask
    from gitthreads.waits.checker import MAX_PARALLEL, Checker

    order = state.longest_unchecked_first(list(own))
    checker = Checker(repository, environment.HOOK_PREDICATE_TIMEOUT.read_or_default())
    checks = checker.check_all(
        [(paths.id_of(path), path, Wait(**own[path])) for path in order],
        until=started + environment.HOOK_TOTAL_BUDGET.read_or_default(),
    )
    # The first batch had the whole time budget, so it goes to the back even without a verdict.
    had_a_turn = [path for at, path in enumerate(order) if checks[at] or at < MAX_PARALLEL]
    failing = [check for check in checks if check and check.needs_attention]
    # The waits reported now go last, so that the next prompt reports others.
    named = [check.path for check in failing[:_NAMED]]
    state.checked([*(path for path in had_a_turn if path not in named), *named], list(own))
    lines = [
        f"- {one_line(check.id, 80)} ({check.verdict}, due {deadline_text(check.wait)}): "
        + one_line(mask(check.why or check.wait.what or ""), 200)
        + (f" [{one_line(mask(check.detail), 120)}]" if check.verdict != "orphaned" else "")
        + f"\n  {wait_facts(check.wait, beside=check.why or check.wait.what or '')}"
        for check in failing[:_NAMED]
    ]
    if failing[_NAMED:]:
        lines.append(f"- and {len(failing) - _NAMED} more")
    if lines:
        lines.insert(0, "Waits that are overdue and not met:")
        lines.append("Look with `gitthreads check`, then `gitthreads snooze` or `close` each.")
    if skipped := checks.count(None):
        lines.append(f"{skipped} open thread(s) not checked this turn — over budget")
    return lines


def _once_a_session(others: list[str], problems: dict[str, Any]) -> list[str]:

    lines = []
    if others:
        count = plural(len(others), "overdue wait")
        lines.append(f"{count} that you did not add or trust, not run: see `gitthreads check`.")
    for path, (line, cause, _) in sorted(problems.items())[:_NAMED]:
        lines.append(f"Unreadable thread file: {one_line(located(cause, path, line), 200)}")
    if len(problems) > _NAMED:
        lines.append(f"And {len(problems) - _NAMED} more: run `gitthreads doctor`.")
    return lines


class _WarnState:
    """The order to check waits in, and what each session was told. Safe to lose."""

    def __init__(self, repository: Repository) -> None:

        from gitthreads.config.folders import state_folder

        self._location = os.path.join(repository.cache_dir, "warn")
        if not os.access(repository.git_dir, os.W_OK):
            name = str(crc32(os.fsencode(repository.git_dir)))
            self._location = os.path.join(state_folder(), "warn", name)
        saved = read_sections(self._location, ("order", "told")) or {}
        self._order: list[str] = saved.get("order", [])
        self._told: dict[str, list[str]] = saved.get("told", {})
        self._changed = False

    def longest_unchecked_first(self, due: list[str]) -> list[str]:
        rank = {path: at for at, path in enumerate(self._order)}
        # Unchecked waits are shuffled, which stays fair when the state cannot be saved.
        return sorted(due, key=lambda path: (rank.get(path, -1), os.urandom(4)))

    def checked(self, paths_in_order: list[str], due: list[str]) -> None:
        waiting = set(due) - set(paths_in_order)
        self._order = [*(path for path in self._order if path in waiting), *paths_in_order]
        self._changed = True

    def has_unreported(self, session: str, subjects: list[str]) -> bool:
        told = self._told.get(session, [])
        if set(subjects) <= set(told):
            return False
        if session:
            self._told[session] = sorted({*told, *subjects})
            self._told = dict(list(self._told.items())[-_SESSIONS_REMEMBERED:])
            self._changed = True
        return True

    def save(self) -> None:

        if self._changed:
            write_sections(self._location, {"order": self._order, "told": self._told})
