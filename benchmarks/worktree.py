"""Time the first hooks in a new worktree of a warm clone."""

from measure import Checkout, Timing, take_turns
from report import Report
from samples import Samples

_RUNS = 3
_PRINTS = {"session-start": "Active threads", "prompt": "additionalContext"}


def measure(samples: Samples, report: Report) -> None:
    clone = samples.warm(samples.sizes[-1])
    event = {"prompt": clone.first_title}
    warm, first = (
        [Timing(clone, ("hook", name), prints, event) for name, prints in _PRINTS.items()]
        for _ in range(2)
    )
    take_turns(*warm)
    unread = 0
    for run in range(_RUNS):
        worktree = Checkout(samples.folder / f"worktree-{run}")
        clone.call("git", "worktree", "add", "--quiet", "--detach", worktree.root)
        for timing in first:
            timing.checkout = worktree
            unread += "has not read" in timing.run().output
        clone.call("git", "worktree", "remove", worktree.root)
    rows = [
        [f"`hook {name}`", new.with_memory, f"{new.ms / usual.ms:.1f}"]
        for name, new, usual in zip(_PRINTS, first, warm, strict=True)
    ]
    rows.append(["left some threads for the next prompt", f"{unread} of {_RUNS} runs", ""])
    report.table("worktree", [f"{clone.threads:,} threads", "First run", "Times a warm one"], rows)
