"""Time the hooks in a clone with eight other worktrees and two links, beside one with none."""

import data
from measure import GITTHREADS, RUNS, Checkout, Timing, settle, take_turns
from report import Report
from samples import Samples, fill_caches

THREADS, WORKTREES, LINKS = 1_000, 8, 2
_FINDING = "Removing shell=True breaks the cmd shims of launcher {}"


def measure(samples: Samples, report: Report) -> None:
    sample = samples.get("markdown", THREADS)
    alone, crowded = sample.clone("alone"), sample.clone("crowded")
    for clone in (alone, crowded):
        for number in data.waiting_numbers(THREADS):
            clone.call(GITTHREADS, "trust", data.name_of("markdown", number), "--yes")
    for number in range(WORKTREES):  # each has added to a thread, and opened one
        worktree = Checkout(samples.folder / f"agent-{number}")
        crowded.call("git", "worktree", "add", "--quiet", "-b", f"agent-{number}", worktree.root)
        thread = data.name_of("markdown", number + 2)
        worktree.call(GITTHREADS, "append", thread, "Not so", "--corrects", "1")
        worktree.call(
            GITTHREADS, "open", f"Launcher {number}", "--context", _FINDING.format(number)
        )
    for number in range(LINKS):  # each has as many threads again, none of them known here
        linked = Checkout(samples.folder / f"service-{number}")
        linked.call("git", "init", "--quiet")
        for item in data.items(THREADS, 4):
            path, text = data.as_markdown(item)
            file = linked.root / path.replace(".md", f"-{number}.md")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text)
        linked.commit()
        crowded.call(GITTHREADS, "link", linked.root)
    settle(alone, crowded)
    fill_caches(alone)
    fill_caches(crowded)
    crowded.call(GITTHREADS, "recall", "launcher")

    read = {"tool_name": "Read", "tool_input": {"file_path": "README.md"}}
    command = {"tool_name": "Bash", "tool_input": {"command": "pytest -q"}}
    hooks: dict[str, tuple[str, str | None, dict[str, object]]] = {
        "`hook prompt`, silent": ("prompt", None, {"prompt": "Thanks, carry on"}),
        "`hook prompt`, a title": ("prompt", "additionalContext", {"prompt": sample.first_title}),
        "`hook file`, silent": ("file", None, {**read}),
        "`hook before-tool`, silent": ("before-tool", None, {**command}),
    }
    rows = []
    for name, (hook, prints, event) in hooks.items():
        usual, timing = (Timing(one, ("hook", hook), prints, event) for one in (alone, crowded))
        take_turns(usual, timing)
        rows.append([name, usual, timing, f"{timing.multiple / usual.multiple:.2f}"])
        if hook == "prompt":
            what = f"{name}, with {WORKTREES} worktrees and {LINKS} links"
            report.target(what, timing.multiple / usual.multiple, 1.5, "times")
    # Both have something new to read: the one its own thread, and the other a worktree's.
    usual, timing = (Timing(one, ("hook", "prompt"), "shims") for one in (alone, crowded))
    alone.call(GITTHREADS, "open", "Launcher 7")
    for run in range(RUNS):
        for writer, each in ((alone, usual), (worktree, timing)):
            writer.call(GITTHREADS, "append", "launcher-7", _FINDING.format(run))
            each.event = {"prompt": _FINDING.format(7)}
            each.run()
    ratio = f"{timing.multiple / usual.multiple:.2f}"
    rows.append(["`hook prompt`, straight after an `append`", usual, timing, ratio])
    Timing(crowded, ("hook", "prompt"), "unmerged, on", {"prompt": _FINDING.format(3)}).run()
    heading = f"With {WORKTREES} worktrees and {LINKS} links"
    report.table("stores", [f"{THREADS:,} threads, ms (P)", "Alone", heading, "Times"], rows)
