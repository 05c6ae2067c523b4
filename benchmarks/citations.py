"""Time `hook file` and `why` in a repository of 20,000 files and 20,000 commits.

Run it with the Python that has gitthreads: `python benchmarks/citations.py [THREADS ...]`.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from gitthreads.store.citations.fingerprint import Code

GITTHREADS = str(Path(sys.executable).with_name("gitthreads"))
FILES = COMMITS = 20_000
RUNS = 7
# Thread N cites file N, by --file if N is even, and else in its text. The last file has no note.
FLAGGED, MENTIONED, RENAMED, UNCITED = 0, 1, 3, FILES - 1


def path_of(number: int) -> str:
    return f"src/p{number % 40}/m{number // 40 % 25}/file{number}.py"


def source(number: int, version: int = 0) -> str:
    lines = [f"value_{number}_{line} = compute({line})\n" for line in range(20)]
    return "".join([*lines, f"version = {version}\n"])


def thread(number: int) -> str:
    place, fingerprint = f"{path_of(number)}:3-5", Code(source(number).encode()).fingerprint((3, 5))
    said = f"): Keep `{place}`" if number % 2 else f", file `{place}` {fingerprint}): Keep it"
    return (
        f"# Thread: Topic {number}\n\nStatus: open\nCreated: 2026-01-01\n\n## Sessions\n\n"
        f"### Session 2026-01-01\n\n- **decision** (2026-01-01T00:00:00Z, agent-7{said}\n"
    )


def history(threads: int) -> Iterator[str]:
    """For `git fast-import`. Threads arrive evenly from the first commit on."""

    def put(path: str, text: str) -> str:
        return f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"

    rng, paths = random.Random(1), [path_of(number) for number in range(FILES)]
    for at in range(COMMITS):
        yield "commit refs/heads/main\n"
        yield f"committer b <b@example.invalid> {10**9 + at} +0000\ndata 0\n"
        if at == 0:
            yield from (put(path, source(number)) for number, path in enumerate(paths))
        elif at == COMMITS // 2:
            paths[RENAMED] = "src/renamed.py"
            yield f"R {path_of(RENAMED)} {paths[RENAMED]}\n"
        else:
            number = rng.randrange(FILES)
            yield put(paths[number], source(number, at))
        for number in range(at * threads // COMMITS, (at + 1) * threads // COMMITS):
            yield put(f".planning/threads/topic-{number}.md", thread(number))


def measure(folder: str, threads: int) -> None:
    home = {"HOME": folder, "PATH": os.environ["PATH"]}

    def run(*command: str, stdin: str = "", prints: str | None = "") -> float:
        start = time.perf_counter()
        options = {"cwd": folder, "env": home, "input": stdin, "text": True}
        said = subprocess.run(command, check=True, capture_output=True, **options).stdout
        if said if prints is None else prints not in said:
            sys.exit(f"{command} printed {said!r}")
        return time.perf_counter() - start

    def report(
        name: str, *words: str, stdin: str = "", prints: str | None, runs: int = RUNS
    ) -> None:
        pairs = [
            (run(GITTHREADS, *words, stdin=stdin, prints=prints), run(sys.executable, "-c", "pass"))
            for _ in range(runs)
        ]
        ms, multiple = median(own for own, _ in pairs) * 1000, median(own / p for own, p in pairs)
        print(f"{threads:>7,}  {name:<42}{ms:>6.0f}{multiple:>7.1f}", flush=True)

    run("git", "init", "--quiet", "--initial-branch=main")
    run("git", "fast-import", "--quiet", stdin="".join(history(threads)))
    run("git", "reset", "--hard", "--quiet")
    time.sleep(2.2)  # a newer file is never cached
    run("git", "status")
    run(GITTHREADS, "list")
    report("why, history not cached", "why", "src/renamed.py", prints="[current]", runs=1)
    report("why", "why", "src/renamed.py", prints="[current]")
    report("hook warn, to compare", "hook", "warn", prints=None)
    for name, number in (("silent", UNCITED), ("--file", FLAGGED), ("a path in text", MENTIONED)):
        event = json.dumps({"tool_input": {"file_path": path_of(number)}})
        prints = None if number == UNCITED else ", current"
        report(f"hook file, {name}", "hook", "file", stdin=event, prints=prints)


def main() -> None:
    print(f"{'threads':>7}  {'':<42}{'ms':>6}{'P':>7}")
    for threads in [int(word) for word in sys.argv[1:]] or (1_000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            measure(folder, threads)


if __name__ == "__main__":
    main()
