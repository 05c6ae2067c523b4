"""Time the everyday commands by the number of threads: cold, warm, and beside Backlog.md."""

import shutil
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import data
from chart import chart
from data import COMMON_WORD, LONG_PROMPT, PROMPT, SEARCH_WORD
from measure import PYTHON, Failure, Timing, settle, take_turns
from report import Report
from samples import Sample, Samples, fill_caches

BACKLOG_VERSION = "1.52.0"
CHART = Path(sys.prefix, "chart.svg")
_TARGET_SIZES = (1_000, 10_000)
_TIMES_BACKLOG = {1_000: 15, 10_000: 40}


@dataclass(frozen=True)
class Command:
    """`{id}`, `{prefix}` and `{title}` stand for the first thread's."""

    words: tuple[str, ...]
    prints: str | None  # None: nothing at all
    targets: tuple[float, float]  # multiples of P, at the two target sizes
    backlog: tuple[str, ...] = ()
    prompt: str = ""


_ID, _HOOK, _NOTE = "{prefix}", ("hook", "prompt"), "Measured again, run {run}"
READERS = {
    "`hook prompt`, silent": Command(_HOOK, None, (4, 9), prompt="run the tests"),
    "`hook prompt`, a title": Command(_HOOK, "{id}", (4, 9), prompt="Look at {title} again"),
    "`hook prompt`, a task": Command(_HOOK, "", (4, 9), prompt=PROMPT),
    "`hook prompt`, 100 KB": Command(_HOOK, "", (4, 9), prompt=LONG_PROMPT),
    "`hook warn`": Command(("hook", "warn"), None, (2.5, 6)),
    "`hook session-start`": Command(("hook", "session-start"), "Active threads", (10, 16)),
    "`show`": Command(("show", "{id}"), SEARCH_WORD, (4, 4), ("task", "view", "{id}")),
    "`list`": Command(("list",), "{id}", (5, 10), ("task", "list", "-s", "In Progress")),
    "`search`": Command(
        ("search", SEARCH_WORD), _ID, (5, 10), ("search", SEARCH_WORD, "--limit", "20")
    ),
    "`search`, a word in all": Command(("search", COMMON_WORD), _ID, (5, 10)),
    "`recall`": Command(("recall", PROMPT), _ID, (5, 10)),
    "`surface`": Command(("surface",), "Active threads", (5, 10)),
    "`handoff`": Command(("handoff",), _ID, (10, 16)),
}
WRITERS = {
    "`append`": Command(
        ("append", "{id}", _NOTE), "{id}", (4, 4), ("task", "edit", "{id}", "--append-notes", _NOTE)
    ),
    "`open`": Command(("open", "Topic new {run}", "--context", "Why"), _ID, (4, 4)),
}
COMMANDS = READERS | WRITERS
# A KT write also rewrites index.json, so it has targets of its own.
_KT_TARGETS = {"`list`": (5, 10), "`append`": (5, 10), "`open`": (None, None)}
# What `show` and the writers load from the standard library, which no change of ours makes faster.
# It skips the garbage collector and the teardown, as the commands do.
_STANDARD_MODULES = (
    "import gc, os; gc.disable(); "
    "import argparse, dataclasses, datetime, hashlib, json; os._exit(0)"
)
_LARGEST_KT = 10_000
_CHARTED = ("`show`", "`list`", "`search`", "`append`", "`hook prompt`, a task")
_CHARTED += ("`hook session-start`", "`recall`", "`open`")


def timing_of(name: str, sample: Sample) -> Timing:
    command, first = COMMANDS[name], data.name_of(sample.kind, 1)

    def filled(text: str) -> str:
        return text.format(
            id=first, prefix=first.rstrip("01"), title=sample.first_title, run="{run}"
        )

    words = (*command.backlog, "--plain") if sample.kind == "backlog" else command.words
    prints = command.prints and filled(command.prints)
    return Timing(sample, tuple(map(filled, words)), prints, {"prompt": filled(command.prompt)})


def measure_cold(samples: Samples, report: Report) -> None:
    rows = defaultdict(dict)
    for size in samples.sizes:
        sample = samples.get("markdown", size)
        settle(sample)
        for name in ("`hook prompt`, a task", "`list`", "`search`"):
            timing = rows[name][size] = timing_of(name, sample)
            while len(timing.seconds) < 3 and sum(timing.seconds) < 3:
                sample.empty_cache()
                timing.run()
    if hook := rows["`hook prompt`, a task"].get(10_000):
        listing = rows["`list`"][10_000]
        report.target("cold `hook prompt`, 10,000", hook.ms / 1000, 1, "s")
        report.target("cold `list`, 10,000", listing.ms / 1000, 3, "s")
        report.target("cold `list`, 10,000", listing.megabytes, 200, "MB")
    cells = {name: {n: each.with_memory for n, each in row.items()} for name, row in rows.items()}
    report.grid("cold", "Threads", cells)


def measure_warm(samples: Samples, report: Report, *, with_backlog: bool) -> None:
    backlog = _install_backlog() if with_backlog else None
    found = defaultdict(lambda: defaultdict(dict))  # by kind, name and size
    floor = {}
    for size in samples.sizes:
        names = {"markdown": list(COMMANDS)}
        if size <= _LARGEST_KT:
            names["kt"] = list(_KT_TARGETS)
            names |= {"backlog": [n for n, c in COMMANDS.items() if c.backlog]} if backlog else {}
        stores = {kind: samples.get(kind, size) for kind in names}
        settle(*stores.values())
        fill_caches(stores["markdown"])
        for group in (READERS, WRITERS):
            ours, theirs = [], []
            for kind, name in ((k, n) for k in names for n in names[k] if n in group):
                timing = found[kind][name][size] = timing_of(name, stores[kind])
                if kind == "backlog":
                    timing.program = backlog
                (theirs if kind == "backlog" else ours).append(timing)
            if group is READERS:
                words = ("-c", _STANDARD_MODULES)
                floor[size] = Timing(stores["markdown"], words, None, program=PYTHON)
                ours.append(floor[size])
            take_turns(*ours)
            take_turns(*theirs, warm_up=False)  # it keeps no cache
        stores["markdown"].commit()
    _report_warm(found["markdown"], found["kt"], floor, report)
    if found["backlog"]:
        _compare(found["markdown"], found["backlog"], report)
    panels = {
        name.replace("`", ""): {kind: rows[name] for kind, rows in found.items() if name in rows}
        for name in _CHARTED
    }
    CHART.write_text(chart(panels), "utf-8")


def measure_long_thread(samples: Samples, report: Report) -> None:
    stores = {size: Sample(samples.folder, "markdown", 1, size) for size in samples.sizes}
    settle(*stores.values())
    rows = {}
    for name in ("`show`", "`append`"):
        rows[name] = {size: timing_of(name, sample) for size, sample in stores.items()}
        take_turns(*rows[name].values())
    report.grid("entries", "Entries in one thread", rows)


def _report_warm(markdown: dict, kt: dict, floor: dict, report: Report) -> None:
    rows = markdown | {f"{name}, KT": row for name, row in kt.items()}
    targets = {name: command.targets for name, command in COMMANDS.items()}
    targets |= {f"{name}, KT": each for name, each in _KT_TARGETS.items()}
    peaks = {}
    for name, row in rows.items():
        for size, most in zip(_TARGET_SIZES, targets[name], strict=True):
            if size in row:
                report.target(f"{name}, {size:,}", row[size].multiple, most, "P")
        for size, timing in row.items():
            peaks[size] = max(peaks.get(size, 0), timing.megabytes)
    if 10_000 in peaks:
        report.target("memory of any warm command, 10,000", peaks[10_000], 60, "MB")
    memory = {size: f"{peak:.0f} MB" for size, peak in peaks.items()}
    rows |= {"the standard modules alone": floor, "most memory of any": memory}
    shown = {name: f"{small} / {large}" for name, (small, large) in targets.items() if small}
    report.grid("warm", "Threads", rows, shown | {"most memory of any": "60 MB"})


def _compare(ours: dict, theirs: dict, report: Report) -> None:
    cells = defaultdict(dict)
    for name, row in theirs.items():
        for size, timing in row.items():
            ms = ours[name][size].ms
            cells[name][size] = f"{timing.ms:,.0f}: {timing.ms / ms:.0f}×"
            if times := _TIMES_BACKLOG.get(size):
                what = f"{name}, {size:,}, {times} times as fast as Backlog.md"
                report.target(what, ms, round(timing.ms / times), "ms")
    report.grid("backlog", f"Backlog.md {BACKLOG_VERSION}", cells)


def _install_backlog() -> Path:
    folder = Path(sys.prefix, f"backlog-{BACKLOG_VERSION}")
    program = folder / "node_modules" / ".bin" / "backlog"
    if not program.exists():
        if not shutil.which("npm"):
            raise Failure("Backlog.md needs npm; install Node.js, or pass --no-backlog")
        words = ["npm", "install", "--no-audit", "--prefix", str(folder)]
        if subprocess.run([*words, f"backlog.md@{BACKLOG_VERSION}"], stdout=sys.stderr).returncode:
            raise Failure("npm could not install Backlog.md; --no-backlog goes without")
    return program
