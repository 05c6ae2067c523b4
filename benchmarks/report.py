"""The measurements as markdown tables, and putting those in the manual."""

import os
import platform
import re
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from statistics import quantiles

from measure import BASELINES, Timing

# The most that a command may take, in multiples of P, by the number of threads.
Target = Mapping[int, int]
PROMPT_HOOK = {1_000: 4, 10_000: 8}
SILENT_HOOK = {1_000: 3, 10_000: 7}
EVERYDAY = {1_000: 7, 10_000: 12}


class Report:
    """`tables` has the text of each, by the name of its markers in docs/performance.md."""

    def __init__(self) -> None:
        self.tables: dict[str, str] = {}
        self._targets: list[list[str]] = []

    def grid(
        self,
        name: str,
        corner: str,
        rows: Mapping[str, Mapping[int, object]],
        targets: Mapping[str, Target | None] | None = None,
    ) -> None:
        """A table with a column for each size, and one for the rows' targets if there are any."""
        sizes = sorted({size for row in rows.values() for size in row})
        lines = [[label, *(row.get(size, "") for size in sizes)] for label, row in rows.items()]
        header = [corner, *(f"{size:,}" for size in sizes)]
        if targets:
            header.append("Target at 1,000 / 10,000")
            for line in lines:
                line.append(" / ".join(map(str, (targets.get(line[0]) or {}).values())))
        self.table(name, header, lines)

    def table(self, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        head, *lines = (f"| {' | '.join(map(str, row))} |" for row in (header, *rows))
        self._add(name, "\n".join([head, "|---|" + "--:|" * (len(header) - 1), *lines]))

    def check(self, name: str, threads: int, timing: Timing, target: Target | None) -> None:
        if target and threads in target:
            self.target(f"{name}, {threads:,}", timing.multiple, target[threads], "P")

    def target(self, what: str, value: float, most: float, unit: str) -> None:
        verdict = "met" if value <= most else "**missed**"
        self._targets.append([what, f"{value:,.2f} {unit}", f"{most:.2g} {unit}", verdict])

    def finish(self) -> None:
        if self._targets:
            self.table("targets", ["Target", "Measured", "At most", "Verdict"], self._targets)
        if BASELINES:
            low, middle, high = (seconds * 1000 for seconds in quantiles(BASELINES, n=4))
            self._add(
                "machine",
                f"Measured on {platform.system()} {platform.machine()} with {os.cpu_count()} "
                f"cores, Python {platform.python_version()} and SQLite {sqlite3.sqlite_version}.\n"
                f"P was {middle:.0f} ms, with quartiles of {low:.0f} and {high:.0f}.",
            )

    def update(self, page: Path) -> None:
        def filled(match: re.Match[str]) -> str:
            table = self.tables.get(match[1])
            return f"<!-- {match[1]} -->\n\n{table}\n\n<!-- end -->" if table else match[0]

        text = re.sub(r"(?s)<!-- ([\w-]+) -->\n.*?<!-- end -->", filled, page.read_text("utf-8"))
        page.write_text(text, "utf-8")

    def _add(self, name: str, text: str) -> None:
        self.tables[name] = text
        print(f"### {name}\n\n{text}\n", flush=True)
