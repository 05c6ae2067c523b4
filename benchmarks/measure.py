"""Timing whole processes in a repository, beside `python -c pass`."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from statistics import median

PYTHON = Path(sys.executable)
GITTHREADS = PYTHON.with_name("gitthreads")
RUNS = 7
# Every P of the whole run, in seconds.
BASELINES: list[float] = []
_STOPWATCH = [str(PYTHON), "-I", "-S", str(Path(__file__).with_name("stopwatch.py"))]
_run_numbers = count(1)


class Failure(Exception):
    """A command did not do its work, so its time would mean nothing."""


class Checkout:
    """A folder to run commands in. No setting of this user's counts, and none is changed."""

    def __init__(self, root: Path) -> None:
        self.root = root
        root.mkdir()
        home = root.with_name("home")
        home.mkdir(exist_ok=True)
        (home / ".gitconfig").write_text(
            "[user]\nname = agent-7\nemail = agent-7@example.invalid\n"
            "[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
        )
        self._environment = {
            "HOME": str(home),
            "PATH": f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}",
            "GIT_CONFIG_NOSYSTEM": "1",
            "LANG": "C.UTF-8",
        }

    def call(self, *words: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            words, cwd=self.root, env=self._environment, input=stdin, capture_output=True, text=True
        )
        if result.returncode:
            raise Failure(f"{' '.join(map(str, words))}: {result.stderr[-500:]}")
        return result

    def time(
        self, *words: str | Path, expected: int = 0, **event: object
    ) -> tuple[float, int, str]:
        """The seconds, the peak bytes and the output of one process."""
        # A hook says nothing twice in one session, so each run is a new one.
        event |= {"cwd": str(self.root), "session_id": f"benchmark-{next(_run_numbers)}"}
        result = self.call(*_STOPWATCH, *words, stdin=json.dumps(event))
        remarks, _, figures = result.stderr.rstrip().rpartition("\n")
        status, seconds, peak = figures.split()
        if status != str(expected):
            raise Failure(f"exit {status}: {remarks.strip()[-300:]}")
        return float(seconds), int(peak), result.stdout

    def commit(self) -> None:
        # The threshold sends every file into one pack, as in a clone.
        self.call("git", "-c", "core.bigFileThreshold=1", "add", "--all")
        self.call("git", "commit", "--quiet", "--allow-empty", "--message", "Add files")

    def clone(self, name: str) -> "Checkout":
        """A clone in a new folder next to this one."""
        clone = Checkout(self.root.with_name(name))
        clone.call("git", "clone", "--quiet", self.root, ".")
        return clone

    def empty_cache(self) -> None:
        shutil.rmtree(self.root / ".git/gitthreads/cache", ignore_errors=True)

    def import_history(self, commits: Iterable[str]) -> None:
        self.call("git", "init", "--quiet")
        self.call("git", "fast-import", "--quiet", stdin="".join(commits))
        self.call("git", "reset", "--hard", "--quiet")


def settle(*checkouts: Checkout) -> None:
    """gitthreads caches no file that is younger than 2.1 s, and git's index trusts none."""
    os.sync()  # or the first timed fsync pays for writing the files
    time.sleep(2.2)
    for checkout in checkouts:
        checkout.call("git", "status", "--short")


@dataclass
class Timing:
    """One command and its runs so far. In `words`, `{run}` is a number that is new each time."""

    checkout: Checkout
    words: tuple[str, ...]
    prints: str | None  # None: nothing at all
    event: Mapping[str, object] = field(default_factory=dict)
    program: Path = GITTHREADS
    status: int = 0
    seconds: list[float] = field(default_factory=list)
    multiples: list[float] = field(default_factory=list)
    megabytes: float = 0
    output: str = ""

    @property
    def ms(self) -> float:
        return median(self.seconds) * 1000

    @property
    def multiple(self) -> float:
        """Each run is divided by the P next to it, so a change in the machine's load cancels."""
        return median(self.multiples)

    def __str__(self) -> str:
        return f"{self.ms:,.0f} ({self.multiple:.1f})" if self.ms < 1000 else f"{self.ms:,.0f}"

    @property
    def with_memory(self) -> str:
        return f"{self.ms:,.0f}, {self.megabytes:,.0f} MB"

    def run(self, *, counted: bool = True) -> "Timing":
        words = [word.replace("{run}", str(next(_run_numbers))) for word in self.words]
        before = self._baseline()
        seconds, peak, self.output = self.checkout.time(
            self.program, *words, expected=self.status, **self.event
        )
        is_wrong = self.output if self.prints is None else self.prints not in self.output
        if is_wrong or "gitthreads could not" in self.output:  # a hook that fails exits 0
            raise Failure(f"{' '.join(words)[:60]} printed {self.output[:200]!r}")
        if counted:
            self.seconds.append(seconds)
            self.multiples.append(seconds * 2 / (before + self._baseline()))
            self.megabytes = max(self.megabytes, peak / 1e6)
        return self

    def _baseline(self) -> float:
        BASELINES.append(self.checkout.time(PYTHON, "-c", "pass")[0])
        return BASELINES[-1]


def take_turns(*timings: Timing, warm_up: bool = True) -> None:
    """Run each up to RUNS times, but not again once its runs add up to 3 s."""
    for timing in timings if warm_up else ():
        timing.run(counted=False)
    for _ in range(RUNS):
        for timing in timings:
            if sum(timing.seconds) < 3:
                timing.run()
