"""Building a repository of made-up threads, and timing whole processes in it."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from statistics import median

import data
from commands import COMMANDS

PYTHON = Path(sys.executable)
_STOPWATCH = [str(PYTHON), "-I", "-S", str(Path(__file__).with_name("stopwatch.py"))]
_USUAL_ENTRIES = 4
_run_numbers = count(1)


class Failure(Exception):
    """A command did not do its work, so its time would mean nothing."""


class Sample:
    """A committed repository. `entries` is given for one long thread."""

    def __init__(
        self, folder: Path, program: Path, kind: str, threads: int, entries: int | None = None
    ) -> None:
        self.program, self.kind, self.threads, self.entries = program, kind, threads, entries
        self.root = folder / f"{kind}-{threads}x{entries or _USUAL_ENTRIES}"
        self._cache = self.root / ".git" / "gitthreads"
        self._set_aside = self.root / ".git" / "set-aside"
        # No setting of this user's counts, and none is changed.
        home = folder / "home"
        home.mkdir(exist_ok=True)
        (home / ".gitconfig").write_text(
            "[user]\nname = agent-7\nemail = agent-7@example.invalid\n"
            "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
        )
        self._environment = {
            "HOME": str(home),
            "PATH": f"{PYTHON.parent}{os.pathsep}{os.environ['PATH']}",
            "GIT_CONFIG_NOSYSTEM": "1",
            "LANG": "C.UTF-8",
        }
        self.mean_bytes = self._write_files()
        self._commit()

    def call(self, *words: str | Path, stdin: str = "") -> subprocess.CompletedProcess[str]:
        result = subprocess.run(
            words, cwd=self.root, env=self._environment, input=stdin, capture_output=True, text=True
        )
        if result.returncode:
            raise Failure(f"{' '.join(map(str, words))}: {result.stderr[-500:]}")
        return result

    def time(self, *words: str | Path, prompt: str = "") -> tuple[float, int, str]:
        """The seconds, the peak bytes and the output of one process."""
        # A hook says nothing twice in one session.
        session = f"benchmark-{next(_run_numbers)}" if prompt else "benchmark"
        event = json.dumps({"cwd": str(self.root), "session_id": session, "prompt": prompt})
        result = self.call(*_STOPWATCH, *words, stdin=event)
        remarks, _, figures = result.stderr.rstrip().rpartition("\n")
        status, seconds, peak = figures.split()
        if status != "0":
            raise Failure(f"exit {status}: {remarks.strip()[-300:]}")
        return float(seconds), int(peak), result.stdout

    def set_cache_aside(self) -> None:
        """Empty the cache, but keep its files: rebuilding them takes long in a large store."""
        self._set_aside.mkdir(exist_ok=True)
        for part in self._cache.glob("*"):
            kept = self._set_aside / part.name
            if kept.is_dir():
                shutil.rmtree(kept)
            part.replace(kept)

    def restore_cache(self) -> None:
        self.set_cache_aside()
        self._set_aside.replace(self._cache)

    def _write_files(self) -> int:
        total = 0
        for item in data.items(self.threads, self.entries or _USUAL_ENTRIES):
            path, text = data.WRITERS[self.kind](item)
            if item.number == 1:
                self.first_title = item.title
                (self.root / path).parent.mkdir(parents=True)
            total += (self.root / path).write_text(text)
        (self.root / "README.md").write_text("# Sample\n\nA project with made-up threads.\n")
        return total // self.threads

    def _commit(self) -> None:
        self.call("git", "init", "--quiet", "--initial-branch=main")
        if self.kind == "backlog":
            (self.root / "backlog" / "config.yml").write_text(data.BACKLOG_SETTINGS)
        else:
            self.call(self.program, "init")
            for number in data.waiting_numbers(self.threads):
                self.call(self.program, "trust", data.name_of(self.kind, number), "--yes")
        if self.kind == "kt":
            self.call(self.program, "index")
        # The threshold sends every file into one pack, as in a clone.
        self.call("git", "-c", "core.bigFileThreshold=1", "add", "--all")
        self.call("git", "commit", "--quiet", "--message", "Add threads")


@dataclass
class Case:
    """One command in one repository, and its runs so far."""

    sample: Sample
    name: str
    cold: bool = False
    seconds: list[float] = field(default_factory=list)
    baselines: list[float] = field(default_factory=list)
    peak: int = 0
    failure: str | None = None

    @property
    def ms(self) -> float:
        return median(self.seconds) * 1000

    @property
    def multiple(self) -> float:
        """Each run is divided by the P next to it, so a change in the machine's load cancels."""
        return median(own / p for own, p in zip(self.seconds, self.baselines, strict=True))

    def run(self, *, counted: bool = True) -> None:
        if self.cold:
            self.sample.set_cache_aside()
        try:
            before = self._baseline()
            seconds, peak = self._checked_run()
        except Failure as failure:
            self.failure = str(failure)
            return
        if counted:
            self.seconds.append(seconds)
            self.baselines.append((before + self._baseline()) / 2)
            self.peak = max(self.peak, peak)

    def _baseline(self) -> float:
        return self.sample.time(PYTHON, "-c", "pass")[0]

    def _checked_run(self) -> tuple[float, int]:
        sample, command = self.sample, COMMANDS[self.name]
        first = data.name_of(sample.kind, 1)
        values = {"id": first, "prefix": first.rstrip("01"), "run": next(_run_numbers)}
        words = (*command.backlog, "--plain") if sample.kind == "backlog" else command.words
        seconds, peak, output = sample.time(
            sample.program,
            *(word.format(**values) for word in words),
            prompt=command.prompt.format(title=sample.first_title),
        )
        if self.cold and "has not read" in output:  # the prompt hook did its share
            return seconds, peak
        if output if command.prints is None else command.prints.format(**values) not in output:
            raise Failure(f"unexpected output: {output[:200]!r}")
        return seconds, peak
