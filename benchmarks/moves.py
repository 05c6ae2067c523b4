"""Time `verify` and `diff` after every thread is moved to `archive/`."""

import json

from measure import Checkout, Failure, Timing, take_turns
from report import Report
from samples import Samples


def move_threads(checkout: Checkout) -> int:
    """Stage the move, and return the number of threads."""
    store = checkout.root / ".planning/threads"
    (store / "archive").mkdir()
    files = list(store.glob("*.md"))
    for file in files:
        file.rename(store / "archive" / file.name)
    checkout.call("git", "add", "--all")
    return len(files)


def measure(samples: Samples, report: Report) -> None:
    rows = {"`verify`": {}, "`diff`": {}}
    for size in samples.sizes:
        sample = samples.get("markdown", size)
        moved = move_threads(sample)
        for name, row in rows.items():
            row[size] = Timing(sample, (name.strip("`"), "--base=HEAD", "--json"), "{")
            take_turns(row[size], warm_up=False)
        changes = [each["changes"] for each in json.loads(rows["`diff`"][size].output)["threads"]]
        if changes != [["renamed"]] * moved:
            raise Failure(f"diff did not report {moved} moves")
    report.grid("moves", "Threads moved to a subfolder", rows)
