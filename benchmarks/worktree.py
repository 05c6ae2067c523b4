"""Time the first hooks in a new worktree of a warm clone."""

import copy
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from data import SEARCH_WORD
from measure import PYTHON, Sample

THREADS = int(sys.argv[1]) if sys.argv[1:] else 10_000
RUNS = 5
HOOKS = ("session-start", "prompt")


def run_hooks(sample: Sample) -> list[tuple[float, int, str]]:
    return [sample.time(sample.program, "hook", name, prompt=sample.first_title) for name in HOOKS]


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="gitthreads-worktree-") as scratch:
        clone = Sample(Path(scratch), PYTHON.with_name("gitthreads"), "markdown", THREADS)
        time.sleep(2.2)  # a newer file is never cached
        clone.call(clone.program, "list")
        clone.call(clone.program, "recall", SEARCH_WORD)
        warm, first = [], []
        for run in range(RUNS):
            worktree = copy.copy(clone)
            worktree.root = Path(scratch, f"worktree-{run}")
            clone.call("git", "worktree", "add", "--quiet", "--detach", worktree.root)
            first.append(run_hooks(worktree))
            warm.append(run_hooks(clone))
            clone.call("git", "worktree", "remove", worktree.root)
    print("| Hook | Warm | First in a new worktree | Times | Memory | Left threads unread |")
    print("|---|--:|--:|--:|--:|--:|")
    for at, name in enumerate(HOOKS):
        usual, new = (median(run[at][0] for run in runs) for runs in (warm, first))
        peak = max(run[at][1] for run in first) / 2**20
        unread = sum("has not read" in run[at][2] for run in first)
        times = f"{usual * 1000:.0f} ms | {new * 1000:.0f} ms | {new / usual:.1f}"
        print(f"| `{name}` | {times} | {peak:.0f} MB | {unread} of {RUNS} runs |")


if __name__ == "__main__":
    main()
