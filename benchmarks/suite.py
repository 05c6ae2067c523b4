"""Time gitthreads' commands as whole processes. Tables go to standard output."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from chart import chart
from commands import COMMANDS, LONG_THREAD_COMMANDS
from data import SEARCH_WORD
from measure import PYTHON, Case, Failure, Sample
from report import report

BACKLOG_VERSION = "1.52.0"
_SIZES = [100, 1_000, 10_000]
_SCALE = [100_000]
_ENTRIES = [100, 1_000, 10_000]
# gitthreads caches nothing about a file that is younger than 2.1 s.
_SETTLE_SECONDS = 2.2
_SLOW_REPEATS = 3
# A case is not run again once its runs add up to this.
_COLD_SECONDS, _WARM_SECONDS, _BACKLOG_SECONDS = 3, 6, 20


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benchmarks/run",
        description=__doc__,
        epilog="example: benchmarks/run --sizes 1000 --commands list show --no-cold --no-backlog",
    )
    add = parser.add_argument
    numbers = {"type": _positive, "nargs": "+", "metavar": "N"}
    add("--sizes", **numbers, help="threads in a store (100 1000 10000)")
    add("--scale", **numbers, help="larger stores: first format only, no Backlog.md (100000)")
    add("--entries", **numbers, help="entries in one long thread (100 1000 10000)")
    add("--commands", nargs="+", choices=COMMANDS, metavar="NAME", help=", ".join(COMMANDS))
    add("--formats", nargs="+", choices=("markdown", "kt"), default=["markdown", "kt"])
    add("--repeats", type=_positive, default=9, metavar="N", help="warm runs of each case (9)")
    add("--no-cold", action="store_true", help="leave out the runs with an empty cache")
    add("--no-backlog", action="store_true", help="leave out Backlog.md")
    add("--chart", type=Path, default=Path(sys.prefix, "chart.svg"), metavar="FILE")
    add("--keep", type=Path, metavar="FOLDER", help="make the repositories in this new folder")
    options = parser.parse_args()
    if not (options.sizes or options.scale or options.entries):
        options.sizes, options.scale, options.entries = _SIZES, _SCALE, _ENTRIES
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists; --keep needs a new folder")
    options.commands = [name for name in COMMANDS if name in (options.commands or COMMANDS)]
    return options


def install_backlog() -> Path:
    folder = Path(sys.prefix, f"backlog-{BACKLOG_VERSION}")
    program = folder / "node_modules" / ".bin" / "backlog"
    if not program.exists():
        if not shutil.which("npm"):
            raise Failure("Backlog.md needs npm; install Node.js, or pass --no-backlog")
        _tell("Installing Backlog.md")
        words = ["npm", "install", "--no-audit", "--prefix", str(folder)]
        if subprocess.run([*words, f"backlog.md@{BACKLOG_VERSION}"], stdout=sys.stderr).returncode:
            raise Failure("npm could not install Backlog.md; --no-backlog goes without")
    return program


def time_samples(
    samples: list[Sample], names: list[str], cold_names: list[str], repeats: int
) -> list[Case]:
    """Time the readers, then the writers, which leave the repository changed."""
    os.sync()  # or the first timed fsync pays for writing the samples
    time.sleep(_SETTLE_SECONDS)
    for sample in samples:
        sample.call("git", "status", "--short")  # lets git's index trust the files' times
    ours = [sample for sample in samples if sample.kind != "backlog"]
    cases = []
    for writes in (False, True):
        chosen = [name for name in names if COMMANDS[name].writes == writes]
        cold = [Case(each, name, True) for name in chosen if name in cold_names for each in ours]
        _take_turns(cold, repeats)
        for sample in ours:
            sample.restore_cache()
        warm = [
            Case(sample, name)
            for name in chosen
            for sample in samples
            if sample in ours or COMMANDS[name].backlog
        ]
        for sample in ours if any(COMMANDS[name].prompt for name in chosen) else ():
            sample.call(sample.program, "list")  # one prompt fills only a share of the caches
            sample.call(sample.program, "recall", SEARCH_WORD)
        for case in warm:
            if case.sample in ours:
                case.run(counted=False)
        _take_turns(warm, repeats)
        cases += [*cold, *warm]
    return cases


def _take_turns(cases: list[Case], repeats: int) -> None:
    for turn in range(repeats):
        for case in cases:
            most, allowance = repeats, _WARM_SECONDS
            if case.cold or case.sample.kind == "backlog":
                most, allowance = _SLOW_REPEATS, _COLD_SECONDS if case.cold else _BACKLOG_SECONDS
            if turn < most and sum(case.seconds) < allowance and not case.failure:
                case.run()


def time_everything(options: argparse.Namespace, folder: Path) -> list[Case]:
    names, program = options.commands, PYTHON.with_name("gitthreads")
    ours = dict.fromkeys(options.formats, program)
    compared = options.sizes and not options.no_backlog and any(COMMANDS[n].backlog for n in names)
    everyone = {**ours, "backlog": install_backlog()} if compared else ours
    first_only = {options.formats[0]: program}
    long_names = [name for name in names if name in LONG_THREAD_COMMANDS]
    plans = [
        *((everyone, size, None, names, names) for size in options.sizes or ()),
        *((first_only, size, None, names, ["list", "search"]) for size in options.scale or ()),
        *((ours, 1, size, long_names, long_names) for size in options.entries or () if long_names),
    ]
    cases = []
    for programs, threads, entries, warm, cold in plans:
        _tell(f"Timing {entries:,} entries" if entries else f"Timing {threads:,} threads")
        samples = [Sample(folder, path, kind, threads, entries) for kind, path in programs.items()]
        cases += time_samples(samples, warm, [] if options.no_cold else cold, options.repeats)
    return cases


def main() -> int:
    options, start = parse_options(), time.monotonic()
    try:
        with tempfile.TemporaryDirectory(prefix="gitthreads-benchmarks-") as scratch:
            folder = (options.keep or Path(scratch)).resolve()
            folder.mkdir(parents=True, exist_ok=True)
            cases = time_everything(options, folder)
    except Failure as failure:
        sys.exit(f"error: {failure}")
    print(report(cases, BACKLOG_VERSION))
    if picture := chart(cases):
        options.chart.parent.mkdir(parents=True, exist_ok=True)
        options.chart.write_text(picture, encoding="utf-8")
        _tell(f"Wrote {options.chart}")
    _tell(f"Took {time.monotonic() - start:.0f} s")
    return 1 if any(case.failure for case in cases) else 0


def _positive(word: str) -> int:
    if not word.isdecimal() or int(word) == 0:
        raise argparse.ArgumentTypeError(f"{word} is not a positive whole number")
    return int(word)


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
