"""What the ledger's operations return."""

from typing import NamedTuple

from gitthreads.config.agents_toml import Threshold
from gitthreads.ledger.file.entries import Hit, Retired, Rule
from gitthreads.ledger.file.syntax import LineProblem


class Recorded(NamedTuple):
    """`hits` and `due` describe the hit's class, counting this hit."""

    hit: Hit
    hits: int
    due: bool
    warnings: list[str]


class Promotion(NamedTuple):
    rule: Rule
    hits: list[Hit]
    threshold: Threshold
    commit: str | None


class Retirement(NamedTuple):
    retired: Retired
    commit: str | None


class Verification(NamedTuple):
    """With `problems`, the counts are None. `stray_lines` are hits outside the markers."""

    problems: list[LineProblem]
    stray_lines: list[int]
    hits: int | None
    rules: int | None
    checklist_bytes: int | None
