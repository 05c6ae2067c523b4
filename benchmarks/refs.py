"""Time `gitthreads open --format kt`, start-up included, among many branches.

Run it with the Python that has gitthreads installed: `python benchmarks/refs.py [BRANCHES ...]`.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

GITTHREADS = str(Path(sys.executable).with_name("gitthreads"))
SIZES = (0, 100, 1_000, 10_000)
THREADS = 100
RUNS = 5


def commit(branch: str, numbers: range, parent: str = "") -> str:
    """A commit for `git fast-import` that adds these KT threads."""
    lines = [f"commit refs/heads/{branch}", "committer b <b@example.invalid> 0 +0000", "data 0"]
    lines += [f"from refs/heads/{parent}"] if parent else []
    for number in numbers:
        thread = f'{{"id": "KT-{number:03d}", "title": "T", "status": "open", "entries": []}}'
        path = f".aether/data/threads/KT-{number:03d}.json"
        lines += [f"M 100644 inline {path}", f"data {len(thread)}", thread]
    return "\n".join([*lines, "", ""])


def time_open(branches: int) -> tuple[float, float]:
    """Seconds for the first open, which reads every tip, and the median of the next ones."""
    last = THREADS + branches
    history = [commit("main", range(1, THREADS + 1))]
    history += [commit(f"b{n}", range(n, n + 1), "main") for n in range(THREADS + 1, last + 1)]
    with tempfile.TemporaryDirectory() as folder:
        home = {"HOME": folder, "PATH": os.environ["PATH"], "GITTHREADS_AUTHOR": "benchmark"}

        def run(*command: str, stdin: str = "") -> str:
            options = {"cwd": folder, "env": home, "input": stdin, "text": True}
            return subprocess.run(command, check=True, capture_output=True, **options).stdout

        run("git", "init", "--quiet", "--initial-branch=main")
        run("git", "fast-import", "--quiet", stdin="".join(history))
        run("git", "reset", "--hard", "--quiet")
        time.sleep(2.2)  # a newer file is never cached
        seconds = []
        for number in range(last + 1, last + RUNS + 2):
            start = time.perf_counter()
            said = run(GITTHREADS, "open", "T", "--format=kt")
            seconds.append(time.perf_counter() - start)
            if said != f"KT-{number:03d}\n":
                sys.exit(f"expected KT-{number:03d}, and got {said}")
        return seconds[0], statistics.median(seconds[1:])


def main() -> None:
    print(f"{'branches':>8}  {'first, ms':>9}  {'then, ms':>8}")
    for branches in [int(word) for word in sys.argv[1:]] or SIZES:
        first, later = time_open(branches)
        print(f"{branches:>8,}  {first * 1000:>9.0f}  {later * 1000:>8.0f}")


if __name__ == "__main__":
    main()
