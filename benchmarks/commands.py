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
from measure import Failure, Timing, settle, take_turns
from report import EVERYDAY, PROMPT_HOOK, SILENT_HOOK, Report, Target
from samples import Sample, Samples, fill_caches

BACKLOG_VERSION = "1.52.0"
CHART = Path(sys.prefix, "chart.svg")


@dataclass(frozen=True)
class Command:
    """`{id}`, `{prefix}` and `{title}` stand for the first thread's."""

    words: tuple[str, ...]
    prints: str | None  # None: nothing at all
    target: Target | None
    backlog: tuple[str, ...] = ()
    prompt: str = ""


_ID, _HOOK, _NOTE = "{prefix}", ("hook", "prompt"), "Measured again, run {run}"
READERS = {
    "`hook prompt`, silent": Command(_HOOK, None, PROMPT_HOOK, prompt="run the tests"),
    "`hook prompt`, a title": Command(_HOOK, "{id}", PROMPT_HOOK, prompt="Look at {title} again"),
    "`hook prompt`, a task": Command(_HOOK, "", PROMPT_HOOK, prompt=PROMPT),
    "`hook prompt`, 100 KB": Command(_HOOK, "", PROMPT_HOOK, prompt=LONG_PROMPT),
    "`hook warn`": Command(("hook", "warn"), None, SILENT_HOOK),
    "`hook session-start`": Command(("hook", "session-start"), "Active threads", None),
    "`show`": Command(("show", "{id}"), SEARCH_WORD, EVERYDAY, ("task", "view", "{id}")),
    "`list`": Command(("list",), "{id}", EVERYDAY, ("task", "list", "-s", "In Progress")),
    "`search`": Command(
        ("search", SEARCH_WORD), _ID, EVERYDAY, ("search", SEARCH_WORD, "--limit", "20")
    ),
    "`search`, a word in all": Command(("search", COMMON_WORD), _ID, EVERYDAY),
    "`recall`": Command(("recall", PROMPT), _ID, EVERYDAY),
    "`surface`": Command(("surface",), "Active threads", EVERYDAY),
    "`handoff`": Command(("handoff",), _ID, None),
}
WRITERS = {
    "`append`": Command(
        ("append", "{id}", _NOTE),
        "{id}",
        EVERYDAY,
        ("task", "edit", "{id}", "--append-notes", _NOTE),
    ),
    "`open`": Command(("open", "Topic new {run}", "--context", "Why"), _ID, EVERYDAY),
}
COMMANDS = READERS | WRITERS
_ALSO_AS_KT = ("`list`", "`append`", "`open`")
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
    cells = {name: {n: each.with_memory for n, each in row.items()} for name, row in rows.items()}
    report.grid("cold", "Threads", cells)


def measure_warm(samples: Samples, report: Report, *, with_backlog: bool) -> None:
    backlog = _install_backlog() if with_backlog else None
    found = defaultdict(lambda: defaultdict(dict))  # by kind, name and size
    for size in samples.sizes:
        names = {"markdown": list(COMMANDS)}
        if size <= _LARGEST_KT:
            names["kt"] = list(_ALSO_AS_KT)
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
            take_turns(*ours)
            take_turns(*theirs, warm_up=False)  # it keeps no cache
        stores["markdown"].commit()
    _report_warm(found["markdown"], found["kt"], report)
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


def _report_warm(markdown: dict, kt: dict, report: Report) -> None:
    rows = markdown | {f"{name}, KT": row for name, row in kt.items()}
    targets = {name: COMMANDS[name.removesuffix(", KT")].target for name in rows}
    peaks = {}
    for name, row in rows.items():
        for size, timing in row.items():
            report.check(name, size, timing, targets[name])
            peaks[size] = max(peaks.get(size, 0), timing.megabytes)
    rows["most memory of any"] = {size: f"{peak:.0f} MB" for size, peak in peaks.items()}
    report.grid("warm", "Threads", rows, targets)


def _compare(ours: dict, theirs: dict, report: Report) -> None:
    cells = defaultdict(dict)
    for name, row in theirs.items():
        for size, timing in row.items():
            ms = ours[name][size].ms
            cells[name][size] = f"{timing.ms:,.0f}: {timing.ms / ms:.0f}×"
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
