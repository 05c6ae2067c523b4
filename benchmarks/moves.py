"""Time `verify` and `diff`, start-up included, after every thread is moved to `archive/`.

Run it with the Python that has gitthreads installed: `python benchmarks/moves.py [THREADS ...]`.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

from measure import PYTHON, Sample

GITTHREADS = PYTHON.with_name("gitthreads")
SIZES = (500, 4_000, 10_000)
RUNS = 5


def time_move(threads: int) -> list[float]:
    """The median seconds of `verify`, and of `diff`."""
    with tempfile.TemporaryDirectory() as folder:
        sample = Sample(Path(folder), GITTHREADS, "markdown", threads)
        store = sample.root / ".planning/threads"
        (store / "archive").mkdir()
        for file in list(store.glob("*.md")):
            file.rename(store / "archive" / file.name)
        sample.call("git", "add", "--all")
        medians = []
        for command in ("verify", "diff"):
            seconds = []
            for _ in range(RUNS):
                start = time.perf_counter()
                said = sample.call(GITTHREADS, command, "--base=HEAD", "--json").stdout
                seconds.append(time.perf_counter() - start)
            medians.append(statistics.median(seconds))
        if [row["changes"] for row in json.loads(said)["threads"]] != [["renamed"]] * threads:
            sys.exit(f"diff did not report {threads} moves")
        return medians


def main() -> None:
    print(f"{'threads':>8}  {'verify, ms':>10}  {'diff, ms':>8}")
    for threads in [int(word) for word in sys.argv[1:]] or SIZES:
        verify, diff = time_move(threads)
        print(f"{threads:>8,}  {verify * 1000:>10.0f}  {diff * 1000:>8.0f}")


if __name__ == "__main__":
    main()
