"""Time the commands that read every thread, beside an earlier commit's, on the same data."""

import subprocess
import sys
from pathlib import Path

from data import SEARCH_WORD
from fragments import add_fragments
from measure import GITTHREADS, PYTHON, Checkout, Failure, Timing, settle
from moves import move_threads
from report import Report
from samples import Samples

_PROJECT = Path(__file__).resolve().parent.parent
_COLD = "a cold `list`, then a cold `search`"
_VERIFY = "`verify` after moving every thread"
_FOLD = "`fold --commit`"
# The largest share of the earlier commit's time, at 10,000 threads.
_TARGETS = {_COLD: 1 / 2, _VERIFY: 1 / 3, _FOLD: 1 / 3}


def measure(samples: Samples, report: Report, *, revision: str) -> None:
    programs, size = (_install(revision), GITTHREADS), samples.sizes[-1]
    sample, fragments = samples.get("markdown", size), size * 4 // 5 or 1
    waiting = sample.clone("beside-waiting")
    add_fragments(waiting, fragments, size)

    def clones(origin: Checkout, name: str) -> list[Checkout]:
        return [origin.clone(f"{name}-{side}") for side in ("earlier", "now")]

    def times(checkouts: list[Checkout], *commands: tuple[tuple[str, ...], str]) -> list[float]:
        """Each program runs the commands in a clone of its own."""
        settle(*checkouts)
        return [
            sum(Timing(checkout, *command, program=program).run().ms for command in commands)
            for checkout, program in zip(checkouts, programs, strict=True)
        ]

    stores, folded = clones(sample, "beside"), clones(waiting, "beside-folded")
    found = {_COLD: times(stores, (("list",), "topic-"), (("search", SEARCH_WORD), "topic-"))}
    for store in stores:
        move_threads(store)
    found[_VERIFY] = times(stores, (("verify", "--base=HEAD"), "nothing lost"))
    found[_FOLD] = times(folded, (("fold", "--commit"), f"folded {fragments} fragment"))
    if len({each.call("git", "rev-parse", "HEAD^{tree}").stdout for each in folded}) > 1:
        raise Failure("the two folds wrote different files")

    rows = []
    for name, (earlier, now) in found.items():
        share, most = now / earlier, _TARGETS[name]
        rows.append([name, f"{earlier:,.0f}", f"{now:,.0f}", f"{share:.2f}", f"{most:.2f}"])
        if size == 10_000:
            report.target(f"{name}, {size:,}", share, most, f"of {revision}'s time")
    version = sample.call(programs[0], "--version").stdout.split()[-1]
    report.table("beside", [f"{size:,} threads", version, "Now", "Share", "Target at 10,000"], rows)


def _install(revision: str) -> Path:
    """That commit's program, in an environment of its own which later runs use again."""
    commit = _run("git", "-C", _PROJECT, "rev-parse", "--verify", f"{revision}^{{commit}}")
    folder = Path(sys.prefix, f"beside-{commit[:12]}")
    program = folder / "bin" / "gitthreads"
    if not program.exists():
        _run(PYTHON, "-m", "venv", folder)
        source = folder / "source.tar.gz"
        _run("git", "-C", _PROJECT, "archive", "--prefix=source/", "--output", source, commit)
        _run(folder / "bin" / "python", "-m", "pip", "install", "--quiet", source)
    return program


def _run(*words: str | Path) -> str:
    result = subprocess.run(words, capture_output=True, text=True)
    if result.returncode:
        raise Failure(f"{' '.join(map(str, words))}: {result.stderr[-500:]}")
    return result.stdout.strip()
