"""The measurements as markdown tables."""

import os
import platform
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from statistics import quantiles

from commands import COLD_LIST, COMMANDS, TIMES_BACKLOG, target_of
from measure import Case


def report(cases: list[Case], backlog_version: str) -> str:
    timed = [case for case in cases if not case.failure]
    stores = [case for case in timed if case.sample.entries is None]
    peer = [case for case in stores if case.sample.kind == "backlog"]
    ours = [case for case in stores if case.sample.kind != "backlog"]
    warm = [case for case in ours if not case.cold]
    cold = [case for case in ours if case.cold]
    long = [case for case in timed if case.sample.entries]
    sections = {
        "Machine": _machine(timed),
        "Warm: ms (multiple of P), and the target": _grid(warm, _against_target),
        f"Beside Backlog.md {backlog_version}": _comparison(warm, peer),
        "Cold: ms (multiple of P), and peak memory": _grid(cold, _cold),
        "Warm: peak memory": _grid([*warm, *peer], _memory),
        "Growth: µs for each further thread, between sizes": _growth(ours),
        "One long thread: ms (multiple of P), and peak memory": _grid(long, _cold),
        "Growth: µs for each further entry, between sizes": _growth(long),
        "Failed": "\n".join(
            f"- {', '.join(_row_name(case))}, {size_of(case):,}: {' '.join(case.failure.split())}"
            for case in cases
            if case.failure
        ),
    }
    return "\n\n".join(f"### {title}\n\n{body}" for title, body in sections.items() if body)


def size_of(case: Case) -> int:
    return case.sample.entries or case.sample.threads


def _machine(cases: list[Case]) -> str:
    baselines = [seconds * 1000 for case in cases for seconds in case.baselines]
    if not baselines:
        return ""
    low, middle, high = quantiles(baselines * 2, n=4)  # doubled, since it refuses a single value
    sizes = {c.sample.kind: c.sample.mean_bytes for c in cases if c.sample.entries is None}
    lines = [
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}.",
        f"P (`python -c pass`) is {middle:.1f} ms; its quartiles are {low:.1f} and {high:.1f}.",
    ]
    if sizes:
        listed = ", ".join(f"{size:,} ({kind})" for kind, size in sizes.items())
        lines.append(f"Bytes in an average file: {listed}.")
    return "\n".join(lines)


def _row_name(case: Case) -> tuple[str, str]:
    return f"{case.name}{', cold' if case.cold else ''}", case.sample.kind


def _by_row(cases: list[Case]) -> dict[tuple[str, str], dict[int, Case]]:
    rows: dict[tuple[str, str], dict[int, Case]] = {}
    for case in sorted(cases, key=lambda case: (case.cold, list(COMMANDS).index(case.name))):
        rows.setdefault(_row_name(case), {})[size_of(case)] = case
    return rows


def _grid(cases: list[Case], cell: Callable[[Case], str]) -> str:
    sizes = sorted(set(map(size_of, cases)))
    rows = [
        [*name, *(cell(row[size]) if size in row else "" for size in sizes)]
        for name, row in _by_row(cases).items()
    ]
    unit = "entries" if cases and cases[0].sample.entries else "threads"
    return _table(["Command", "Format", *(f"{size:,} {unit}" for size in sizes)], rows)


def _time(case: Case) -> str:
    return f"{case.ms:,.0f} ({case.multiple:,.1f})"


def _memory(case: Case) -> str:
    return f"{case.peak / 1e6:,.0f} MB"


def _verdict(met: bool, target: str) -> str:
    return f"met {target}" if met else f"**missed {target}**"


def _against_target(case: Case) -> str:
    target = target_of(case.name, case.sample.kind, case.sample.threads)
    if target is None:
        return _time(case)
    return f"{_time(case)}, {_verdict(case.multiple <= target, f'{target:g}')}"


def _cold(case: Case) -> str:
    text = f"{_time(case)}, {_memory(case)}"
    if (case.name, case.sample.threads) != ("list", COLD_LIST["threads"]):
        return text
    seconds, megabytes = COLD_LIST["seconds"], COLD_LIST["megabytes"]
    met = case.ms <= seconds * 1000 and case.peak <= megabytes * 1e6
    return f"{text}, {_verdict(met, f'{seconds} s and {megabytes} MB')}"


def _comparison(warm: list[Case], peer: list[Case]) -> str:
    rows = []
    kinds = list(dict.fromkeys(case.sample.kind for case in warm))
    ours = _by_row(warm)
    for (name, _), row in _by_row(peer).items():
        for size, theirs in row.items():
            cells = [_ratio(ours.get((name, kind), {}).get(size), theirs) for kind in kinds]
            rows.append([name, f"{size:,}", f"{theirs.ms:,.0f}", *cells])
    return _table(["Command", "Threads", "Backlog.md, ms", *(f"{k}, ms" for k in kinds)], rows)


def _ratio(ours: Case | None, theirs: Case) -> str:
    if ours is None:
        return ""
    ratio, target = theirs.ms / ours.ms, TIMES_BACKLOG.get(size_of(ours))
    text = f"{ours.ms:,.0f}: {ratio:.1f} times as fast"
    return f"{text}, {_verdict(ratio >= target, str(target))}" if target else text


def _growth(cases: list[Case]) -> str:
    """A figure that holds steady along a row means time in step with size."""
    sizes = sorted(set(map(size_of, cases)))
    steps = list(pairwise(sizes))

    def slope(row: dict[int, Case], small: int, large: int) -> str:
        if small not in row or large not in row:
            return ""
        return f"{(row[large].ms - row[small].ms) * 1000 / (large - small):,.1f}"

    rows = [[*name, *(slope(row, *step) for step in steps)] for name, row in _by_row(cases).items()]
    header = ["Command", "Format", *(f"{small:,} to {large:,}" for small, large in steps)]
    return _table(header, [row for row in rows if any(row[2:])])


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, *rows]
    if len(lines) == 1:
        return ""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    padded = (map(str.ljust, line, widths) for line in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in padded)
