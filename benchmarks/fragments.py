"""Time the hooks and `list` with fragments waiting, against the same threads folded."""

import copy
import resource
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import data
from measure import PYTHON, Sample

from gitthreads.formats.fragments.change import entry_values
from gitthreads.git.repository import Repository
from gitthreads.ledger.file.entries import Hit
from gitthreads.ledger.file.location import DEFAULT_PATH
from gitthreads.model import Entry
from gitthreads.store.fragments.files import new_fragment, write_fragment

THREADS = 1000
COUNTS = list(map(int, sys.argv[1:])) or [2000, 4000, 8000]
RUNS = 9
CASES = ("hook warn", "hook prompt", "hook session-start", "list")


def add_fragments(sample: Sample, count: int) -> None:
    """A fifth are hits, a fifth are for one thread, and the rest are spread over all."""
    repository = Repository.discover(sample.root)
    for number, item in enumerate(data.items(count, 1)):
        if number % 5 == 0:
            hit = Hit(f"class-{number % 7}", "app.py", "abcdef1", f"T{number}", 1, "2026-01-01")
            values, body = {"ledger": DEFAULT_PATH, "change": "hit"}, str(hit)
        else:
            name = data.name_of("markdown", 1 if number % 5 == 1 else number * 7 // 5 % THREADS + 1)
            moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_767_225_600 + number * 60))
            entry = Entry(timestamp=moment, author="a", type="note", content=item.entries[0][2])
            values = {"thread": f".planning/threads/{name}.md", **entry_values(entry)}
            body = entry.content
        write_fragment(repository, new_fragment(values, body, []))
    sample.call("git", "-c", "core.bigFileThreshold=1", "add", "--all")
    sample.call("git", "commit", "--quiet", "--message", "Add fragments")


def cpu_seconds(sample: Sample, case: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    event = f'{{"session_id": "{time.time_ns()}", "prompt": "{sample.first_title}"}}'
    sample.call(sample.program, *case.split(), stdin=event)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(scratch: Path, count: int) -> None:
    waiting = Sample(scratch, PYTHON.with_name("gitthreads"), "markdown", THREADS)
    waiting.call(waiting.program, "init", "--fragments")
    add_fragments(waiting, count)
    folded = copy.copy(waiting)
    folded.root = scratch / "folded"
    waiting.call("git", "clone", "--quiet", ".", folded.root)
    print(f"| {count} | `fold` | {cpu_seconds(folded, 'fold --commit') * 1000:.0f} ms | | |")
    time.sleep(2.2)  # a newer file is never cached
    samples = (waiting, folded)
    folded.call("rm", "-rf", ".git/gitthreads/cache")
    rows = {"`list`, no cache": [[cpu_seconds(sample, "list") for sample in samples]]}
    for sample in samples:
        sample.call("git", "status")
        sample.call(sample.program, "recall", data.SEARCH_WORD)
    for case in CASES:
        runs = [[cpu_seconds(sample, case) for sample in samples] for _ in range(RUNS + 1)]
        rows[f"`{case}`"] = runs[1:]
    for name, runs in rows.items():
        one, other = (median(run[side] for run in runs) * 1000 for side in (0, 1))
        print(f"| {count} | {name} | {one:.0f} ms | {other:.0f} ms | {one / other:.2f} |")


if __name__ == "__main__":
    print("| Fragments | Command | CPU time | Folded | Times |\n|--:|---|--:|--:|--:|")
    for fragments in COUNTS:
        with tempfile.TemporaryDirectory(prefix="gitthreads-fragments-") as folder:
            measure(Path(folder), fragments)
