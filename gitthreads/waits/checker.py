"""Checking waits: run each predicate, and turn its result into a verdict."""

import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import Literal

from gitthreads.errors import FileError
from gitthreads.git.repository import Repository
from gitthreads.model import Results, Wait
from gitthreads.system.shell import run_predicate
from gitthreads.text import one_line, shell_word
from gitthreads.waits.builtin import Builtin
from gitthreads.waits.builtin_answers import answer
from gitthreads.waits.checkout import Checkout
from gitthreads.waits.trust import NOT_APPROVED, Approvals

Verdict = Literal["met", "waiting", "orphaned", "broken", "untrusted", "unchecked"]
MAX_PARALLEL = 16
_CANNOT_RUN = {126: "cannot be run", 127: "command not found"}


@dataclass(frozen=True, kw_only=True)
class Check:
    """One wait's verdict. `output` is the end of what its predicate printed."""

    id: str
    verdict: Verdict
    overdue: bool
    detail: str
    path: str
    wait: Wait
    output: str = ""
    where: tuple[str, ...] = ()

    @property
    def why(self) -> str | None:
        return self.wait.why

    @property
    def owner(self) -> str | None:
        return self.wait.owner

    @property
    def needs_attention(self) -> bool:
        return self.overdue and self.verdict != "met"

    def to_json(self) -> dict[str, object]:
        names = ("id", "verdict", "overdue", "detail", "path")
        fields = {**{name: getattr(self, name) for name in names}, "wait": self.wait.to_json()}
        return {**fields, "where": list(self.where)} if self.where else fields


class Checks(Results[Check]):
    """Verdicts, with the files that could not be read: a wait may be in one of them."""

    def to_json(self) -> dict[str, object]:
        problems = [problem.to_json() for problem in self.problems]
        return {"checks": [check.to_json() for check in self], "problems": problems}


class Checker:
    def __init__(
        self,
        repository: Repository,
        timeout: float,
        *,
        trust_all: bool = False,
        unattended: bool = False,
    ) -> None:
        """`unattended` runs no pulled code. It is for hooks, and commands that never ask."""
        self._unattended = unattended
        self._checkout = Checkout(repository)
        self._repository = repository
        self._timeout = timeout
        self._approvals = None if trust_all else Approvals(repository)
        self._stop = threading.Event()

    def check_all(
        self,
        threads: Sequence[tuple[str, str, Wait]],
        *,
        until: float | None = None,
        on_done: Callable[[int, int], None] | None = None,
    ) -> list[Check | None]:
        """A verdict for each (id, path, wait); None if the monotonic deadline `until` passed."""
        with ThreadPoolExecutor(MAX_PARALLEL) as pool:
            futures = [pool.submit(self._check_before, *thread, until) for thread in threads]
            try:
                for done, _ in enumerate(as_completed(futures), 1):
                    if on_done:
                        on_done(done, len(futures))
            except BaseException:
                self._stop.set()
                raise
        return [future.result() for future in futures]

    def check(self, wait: Wait, thread_id: str, path: str, seconds: float | None = None) -> Check:
        verdict, detail, output = self._answer(wait, thread_id, path, seconds or self._timeout)
        overdue = wait.overdue
        return Check(
            id=thread_id,
            verdict="orphaned" if verdict == "waiting" and overdue else verdict,
            overdue=overdue,
            detail=detail,
            path=path,
            wait=wait,
            output=output,
        )

    def _check_before(
        self, thread_id: str, path: str, wait: Wait, until: float | None
    ) -> Check | None:
        seconds = self._timeout if until is None else min(self._timeout, until - time.monotonic())
        if seconds <= 0 or self._stop.is_set():
            return None
        check = self.check(wait, thread_id, path, seconds)
        out_of_time = until is not None and seconds < self._timeout and time.monotonic() >= until
        return None if out_of_time and check.verdict == "broken" else check

    def _answer(
        self, wait: Wait, thread_id: str, path: str, seconds: float
    ) -> tuple[Verdict, str, str]:
        predicate = wait.predicate or ""
        if wait.problem or not predicate.strip():
            return "broken", wait.problem or "the predicate is blank", ""
        if builtin := Builtin.in_predicate(predicate):
            try:
                is_met, detail = answer(builtin, self._repository, seconds)
            except FileError as error:
                return "broken", "; ".join(filter(None, (error.message, error.hint))), ""
            return "met" if is_met else "waiting", detail, ""
        if self._approvals and (cause := self._approvals.refusal(path, vars(wait))):
            command = f"gitthreads trust {shell_word(thread_id)}"
            why = "" if cause == NOT_APPROVED else f": {one_line(cause, 160)}"
            return "untrusted", f"not run{why}; read and approve it with `{command}`", ""
        if self._approvals and not self._unattended:
            self._approvals.note_check(predicate, self._checkout)
        elif self._approvals and not self._approvals.may_run_unattended(predicate, self._checkout):
            command = f"gitthreads check {shell_word(thread_id)}"
            late = "overdue, " if wait.overdue else ""
            return "unchecked", f"{late}not checked since the pull; run `{command}`", ""
        run = run_predicate(predicate, self._repository.root, seconds, self._stop)
        if run.status is None:
            return "broken", f"timed out after {seconds:.3g} s", run.output
        last_line = one_line(run.output.rpartition("\n")[2], 160) or _CANNOT_RUN.get(run.status)
        detail = f"exit {run.status}: {last_line}" if last_line else f"exit {run.status}"
        if run.status == 2 and "bash: -c: line" in run.output:
            return "broken", f"bash cannot parse it: {one_line(run.output, 160)}", run.output
        if run.status in _CANNOT_RUN:
            return "broken", detail, run.output
        return "waiting" if run.status else "met", detail, run.output
