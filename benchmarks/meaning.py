"""Time the prompt hook and `recall` at 1,000 threads, for a user who turned meaning on."""

import os
import subprocess
import time

from commands import timing_of
from measure import GITTHREADS, Failure, settle, take_turns
from report import Report
from samples import Sample, Samples

THREADS = 1000
_MOST_P = 20
_COMMANDS = ("`hook prompt`, silent", "`hook prompt`, a task", "`hook prompt`, 100 KB", "`recall`")


def measure(samples: Samples, report: Report) -> None:
    (folder := samples.folder / "meaning").mkdir()  # with a home of its own
    sample = Sample(folder, "markdown", THREADS)
    settle(sample)
    # The download needs this user's proxy and certificates.
    environment = {name: value for name, value in os.environ.items() if "XDG_" not in name}
    environment["HOME"] = str(folder / "home")
    start = time.monotonic()
    if subprocess.run(
        [GITTHREADS, "init", "--meaning"], cwd=sample.root, env=environment, stdout=subprocess.PIPE
    ).returncode:
        raise Failure("init --meaning")
    rows: list[list[object]] = [["`init --meaning`", f"{(time.monotonic() - start) * 1000:,.0f}"]]
    timings = {name: timing_of(name, sample) for name in _COMMANDS}
    take_turns(*timings.values())
    for name, timing in timings.items():
        rows.append([name, timing])
        if "hook" in name:
            report.target(f"{name}, with meaning", timing.multiple, _MOST_P, "P")
    report.table("meaning", [f"With meaning, {THREADS:,} threads", "ms (P)"], rows)
