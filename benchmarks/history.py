"""Time the reading of a long history and of decision records, and the hooks beside them."""

import random
import shutil
from collections.abc import Iterator
from pathlib import Path

from data import sentence
from measure import Checkout, Timing, settle, take_turns
from report import EVERYDAY, PROMPT_HOOK, SILENT_HOOK, Report
from samples import Samples

COMMITS, FILES, RECORDS, REVERT_EVERY = 20_000, 2_000, 50, 200
_COLD_RUNS = 3
_TRIED = "Pool the throttling sockets"
_QUESTION = "Should we pool sockets to stop the throttling?"


def commits() -> Iterator[str]:
    """For `git fast-import`. Each changes two files, and most have a body."""
    rng, code = random.Random(0), [[f"value = {n}"] for n in range(FILES)]
    for number in range(1, COMMITS + 1):
        subject = _TRIED if number == COMMITS - 1 else sentence(rng, 6)
        if number % REVERT_EVERY:
            touched, message, tried = rng.sample(range(1, FILES), 2), subject, subject
            before = {file: code[file] for file in touched}
            for file in touched:
                code[file] = [*code[file], f"call({sentence(rng, 4)!r})"]
        else:
            message = f'Revert "{tried}"'
            for file in touched:
                code[file] = before[file]
        message += f"\n\n{sentence(rng, 40)}" * (number % 3 > 0)
        files = {
            f"src/p{n % 40}/f{n}.py": code[n] for n in (touched if number > 1 else range(FILES))
        }
        lines = ["commit refs/heads/main", f"committer b <b@example.invalid> {number}000 +0000"]
        lines += [f"data {len(message)}", message]
        for path, text in ((path, "\n".join([*text, ""])) for path, text in files.items()):
            lines += [f"M 100644 inline {path}", f"data {len(text)}", text]
        yield "\n".join([*lines, "", ""])


def measure(samples: Samples, report: Report) -> None:
    checkout, rng = Checkout(samples.folder / "history"), random.Random(1)
    checkout.import_history(commits())
    (checkout.root / "docs/adr").mkdir(parents=True)
    for number in range(RECORDS):
        parts = (f"## {name}\n\n{sentence(rng, 80)}" for name in ("Context", "Decision"))
        text = "\n\n".join([f"# {sentence(rng, 5)}", "Status: accepted", *parts])
        (checkout.root / f"docs/adr/{number:04}-record.md").write_text(text)
    checkout.commit()
    settle(checkout)
    prompt, file = ("hook", "prompt"), ("hook", "file")
    silent = {"prompt": "run the tests"}
    log = Timing(
        checkout, ("log", "--name-status"), "commit", program=Path(shutil.which("git") or "git")
    )
    cold_hook, first = Timing(checkout, prompt, "", silent), Timing(checkout, ("init",), "reverts")
    for _ in range(_COLD_RUNS):
        for timing in (log, cold_hook, first):
            checkout.empty_cache()
            timing.run()
    untouched = {"tool_input": {"file_path": "src/p0/f0.py"}}
    warm = {
        "`hook prompt`, silent": (Timing(checkout, prompt, None, silent), PROMPT_HOOK),
        "`hook prompt`, a revert": (
            Timing(checkout, prompt, "Revert", {"prompt": _TRIED}),
            PROMPT_HOOK,
        ),
        "`hook file`, silent": (Timing(checkout, file, None, untouched), SILENT_HOOK),
        "`recall`": (Timing(checkout, ("recall", _QUESTION), _TRIED), EVERYDAY),
        "`why PATH:LINE`": (Timing(checkout, ("why", "src/p1/f1.py:2"), "commit"), None),
    }
    take_turns(*(timing for timing, _ in warm.values()))
    later = {
        "`hook prompt`": Timing(checkout, prompt, None, silent),
        "`recall`": Timing(checkout, ("recall", _QUESTION), _TRIED),
    }
    for timing in [*later.values()] * _COLD_RUNS:
        checkout.commit()
        timing.run()
    rows = [
        ("`git log --name-status`", log),
        ("`init`, which reads everything", first),
        ("`hook prompt` with the cache empty", cold_hook),
        *((name, timing) for name, (timing, _) in warm.items()),
        *((f"{name}, first after a commit", timing) for name, timing in later.items()),
    ]
    report.table("history", [f"{COMMITS:,} commits", "Time"], rows)
    report.target("first indexing of history", first.ms / log.ms, 3, "× `git log`")
    for name, (timing, target) in warm.items():
        if target:
            report.target(f"{name}, with history", timing.multiple, min(target.values()), "P")
