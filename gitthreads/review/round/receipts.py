"""This worktree's record of a run: where it began, and a receipt of what each round did.

It cannot be rebuilt, but losing it loses only the starting branch and the summary's rows. Whether a
reply, hit or request is a duplicate is decided from GitHub and the ledger.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field

from gitthreads.errors import FileError
from gitthreads.git.clone import worktree_state_dir
from gitthreads.git.repository import Repository
from gitthreads.review.pulls import PullRequest
from gitthreads.store.atomic_write import write_file
from gitthreads.system.files import discard, read_file
from gitthreads.system.lock import WriteLock, lock_state_folder

_SIZE_LIMIT = 32 << 20


@dataclass
class Round:
    """`reviewed` and `pushed` are commits. It is `closed` once the next review has begun."""

    reviewed: str
    pushed: str | None = None
    dispositions: dict[str, str] = field(default_factory=dict)
    reported: dict[str, str] = field(default_factory=dict)
    hits: list[str] = field(default_factory=list)
    rules: list[str] = field(default_factory=list)
    recurring: int = 0
    new: int = 0
    finished: bool = False
    closed: bool = False


@dataclass
class ReviewRun:
    """`start` is the starting branch's full ref, or a commit if HEAD was detached."""

    pr: int
    base: str
    head: str
    start: str | None = None
    rounds: list[Round] = field(default_factory=list)
    stopped: str | None = None

    def round_for(self, threads: set[str]) -> Round:
        """The last round, if a plan for these threads repeats or completes it; else a new one."""
        last = self.rounds[-1] if self.rounds else None
        if last is None or last.closed or (last.finished and threads - last.dispositions.keys()):
            last = Round(self.head)
            self.rounds.append(last)
        return last

    def close_round(self) -> None:
        if self.rounds and self.rounds[-1].finished:
            self.rounds[-1].closed = True


class Receipts:
    def __init__(self, repository: Repository) -> None:
        self._folder = os.path.join(worktree_state_dir(repository), "review")
        self._path = os.path.join(self._folder, "run.json")

    def read(self, pr: int | None = None) -> ReviewRun | None:
        """The run in progress, unless it is about another pull request than `pr`."""
        data = read_file(self._path, _SIZE_LIMIT)
        if data is None:
            return None
        try:
            fields = json.loads(data)
            run = ReviewRun(**{**fields, "rounds": [Round(**one) for one in fields["rounds"]]})
        except (ValueError, LookupError, TypeError):
            raise FileError(
                "the record of this review run is damaged",
                path=self._path,
                hint="delete it, which loses only the starting branch and the summary's rows",
            ) from None
        return run if pr in (None, run.pr) else None

    def run_for(self, pull: PullRequest) -> ReviewRun:
        """The run in progress, or a new one that keeps an unfinished run's starting branch."""
        old = self.read()
        if old and old.pr == pull.number:
            return old
        return ReviewRun(pull.number, pull.base, pull.head, old.start if old else None)

    def write(self, run: ReviewRun | None) -> None:
        """None removes the record. The caller holds the lock."""
        if run:
            write_file(self._path, json.dumps(asdict(run)).encode())
        else:
            discard(self._path)

    def locked(self) -> WriteLock:
        """One writing step at a time, or two at once would both post the same reply."""
        return lock_state_folder(self._folder)

    def note_verdict(self, pr: int, head: str) -> None:
        """Record that `head` was reviewed. Never fails, so `observe` works on a read-only disk."""
        with suppress(FileError), WriteLock(self._folder, seconds=1):
            if run := self.read(pr):
                run.head, run.stopped = head, None
                run.close_round()
                self.write(run)

    def note_stop(self, pr: int, why: str) -> None:
        """Keep a reason for the summary, in case the loop ends here."""
        with suppress(FileError), WriteLock(self._folder, seconds=1):
            if run := self.read(pr):
                run.stopped = why
                self.write(run)
