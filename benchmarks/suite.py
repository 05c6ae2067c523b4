"""Time gitthreads' commands as whole processes. Tables go to standard output."""

import argparse
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import audit
import beside
import browse
import citations
import commands
import fragments
import history
import ledger
import meaning
import moves
import refs
import rules
import stores
import worktree
from measure import Failure
from report import Report
from samples import Samples

_DOCS = Path(__file__).parent.parent / "docs"
# They share repositories: `cold` fills the caches for the rest, and `moves` moves every thread.
_PARTS = {
    "cold": commands.measure_cold,
    "warm": commands.measure_warm,
    "worktree": worktree.measure,
    "stores": stores.measure,
    "citations": citations.measure,
    "audit": audit.measure,
    "history": history.measure,
    "rules": rules.measure,
    "meaning": meaning.measure,
    "fragments": fragments.measure,
    "browse": browse.measure,
    "beside": beside.measure,
    "moves": moves.measure,
    "entries": commands.measure_long_thread,
    "ledger": ledger.measure,
    "branches": refs.measure,
}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="benchmarks/run",
        description=__doc__,
        epilog="example: benchmarks/run warm --sizes 1000 --no-backlog",
    )
    add = parser.add_argument
    add("parts", nargs="*", metavar="PART", help=f"{', '.join(_PARTS)} (all)")
    sizes = {"type": _positive, "nargs": "+", "metavar": "N", "default": [100, 1_000, 10_000]}
    add("--sizes", **sizes, help="threads, entries or branches (100 1000 10000)")
    add("--no-backlog", action="store_true", help="leave out Backlog.md")
    add("--beside", metavar="REV", help="an earlier commit, for the part `beside`")
    add("--update-docs", action="store_true", help="put the results in docs/performance.md")
    add("--keep", type=Path, metavar="FOLDER", help="make the repositories in this new folder")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(_PARTS):
        parser.error(f"no such part: {min(unknown)}; choose from {', '.join(_PARTS)}")
    if "beside" in options.parts and not options.beside:
        parser.error("the part `beside` needs --beside REV")
    if options.keep and options.keep.exists():
        parser.error(f"{options.keep} exists; --keep needs a new folder")
    return options


def main() -> int:
    options, report, status = parse_options(), Report(), 0
    parts = _PARTS | {"warm": partial(commands.measure_warm, with_backlog=not options.no_backlog)}
    parts["beside"] = partial(beside.measure, revision=options.beside)
    if not options.beside:
        del parts["beside"]
    with tempfile.TemporaryDirectory(prefix="gitthreads-benchmarks-") as scratch:
        samples = Samples((options.keep or Path(scratch)).resolve(), options.sizes)
        samples.folder.mkdir(parents=True, exist_ok=True)
        for name in (name for name in parts if name in (options.parts or parts)):
            start = time.monotonic()
            try:
                parts[name](samples, report)
            except Failure as failure:
                print(f"error: {name}: {failure}", file=sys.stderr)
                status = 1
            print(f"{name} took {time.monotonic() - start:.0f} s", file=sys.stderr)
    report.finish()
    if options.update_docs:
        report.update(_DOCS / "performance.md")
        if "backlog" in report.tables:
            shutil.copyfile(commands.CHART, _DOCS / "performance.svg")
    return status


def _positive(word: str) -> int:
    if not word.isdecimal() or int(word) == 0:
        raise argparse.ArgumentTypeError(f"{word} is not a positive whole number")
    return int(word)


if __name__ == "__main__":
    sys.exit(main())
