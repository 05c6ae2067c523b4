"""Time `gitthreads ledger stats`, start-up included, on ledgers of several sizes.

Run it with the Python that has gitthreads installed: `python benchmarks/ledger.py [HITS ...]`.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gitthreads.ledger import Hit, Ledger

SIZES = (1_000, 12_500, 25_000, 50_000, 100_000, 200_000)
RUNS = 5


def made_up_hits(count: int) -> list[Hit]:
    rng = random.Random(count)
    return [
        Hit(
            f"defect-class-{rng.randrange(300)}",
            f"src/module_{rng.randrange(900)}.py:{rng.randrange(1, 800)}",
            f"{rng.getrandbits(28):07x}",
            f"PRRT_kwDO{number:012d}",
            1 + number // 10,
            f"2026-{rng.randrange(1, 13):02d}-{rng.randrange(1, 29):02d}",
            "The error path returned early and left the file open",
        )
        for number in range(count)
    ]


def time_stats(count: int) -> tuple[float, float]:
    """The median seconds of a whole run, and the ledger's size in MiB."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "init", "--quiet", folder], check=True)
        ledger = Ledger.discover(folder)
        ledger.record_all(made_up_hits(count))
        command = [sys.executable, "-I", "-m", "gitthreads", "-C", folder, "ledger", "stats"]
        seconds = []
        for _ in range(RUNS):
            start = time.perf_counter()
            output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
            seconds.append(time.perf_counter() - start)
            if f"hits\t{count}\n" not in output:
                sys.exit(f"expected {count} hits:\n{output}")
        return statistics.median(seconds), Path(folder, ledger.path).stat().st_size / 2**20


def main() -> None:
    os.environ.pop("ADB_PATTERN_LEDGER", None)  # never fill a real ledger
    start_up, _ = time_stats(1)
    print(f"start-up: {start_up * 1000:.0f} ms (median of {RUNS} runs, as below)")
    print(f"{'hits':>8}  {'MiB':>5}  {'ms':>6}  µs a hit after start-up")
    for count in [int(word) for word in sys.argv[1:]] or SIZES:
        seconds, size = time_stats(count)
        each = (seconds - start_up) / count * 1e6
        print(f"{count:>8,}  {size:>5.1f}  {seconds * 1000:>6.0f}  {each:.1f}")


if __name__ == "__main__":
    main()
