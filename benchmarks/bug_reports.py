"""A folder of GitBugs data: one project's bug reports, and the links between duplicates."""

import csv
import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Report:
    """The tracker gives `number`s in order of filing."""

    number: int
    title: str
    description: str


def read_reports(folder: Path) -> tuple[dict[int, Report], dict[int, set[int]]]:
    """The reports by number, and for the later of each duplicate pair, the earlier ones."""
    csv.field_size_limit(1 << 30)
    [links] = folder.glob("*_bugs-combined.csv")
    reports = {
        int(row["Issue id"]): Report(int(row["Issue id"]), row["Summary"], row["Description"])
        for row in _rows(links.with_name(links.name.replace("-combined", "")))
    }
    answers: dict[int, set[int]] = {}
    for row in _rows(links):
        for other in re.findall(r"\d+", row["Duplicate id"].removesuffix(".0")):
            earlier, later = sorted((int(row["Issue id"]), int(other)))
            if earlier != later and earlier in reports and later in reports:
                answers.setdefault(later, set()).add(earlier)
    return reports, answers


def write_store(root: Path, reports: list[Report]) -> None:
    """A new repository with a thread for each report. In KT form, any text is kept as it is."""
    folder = root / ".aether/data/threads"
    folder.mkdir(parents=True)
    subprocess.run(["git", "init", "--quiet", root], check=True)
    for report in reports:
        entries = [{"type": "note", "content": report.description}] if report.description else []
        thread = {"title": report.title, "status": "closed", "entries": entries}
        (folder / f"KT-{report.number}.json").write_text(json.dumps(thread))


def number_of(thread_id: str) -> int:
    return int(thread_id.removeprefix("KT-"))


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
