"""The summary of a run, as `end` returns it."""

from collections import Counter
from typing import NamedTuple

from gitthreads.errors import GitthreadsError
from gitthreads.ledger.analysis.counting import Stats
from gitthreads.review.round.plan import DISPOSITIONS
from gitthreads.review.round.receipts import Round
from gitthreads.review.threads import Remaining
from gitthreads.text import plural


class RoundRow(NamedTuple):
    """`findings` are the hits that the round recorded."""

    round: int
    findings: int
    recurring: int
    new: int
    promoted: int
    finished: bool

    def __str__(self) -> str:
        state = "" if self.finished else " (unfinished)"
        return (
            f"round {self.round}: {plural(self.findings, 'finding')} · {self.recurring} recurring"
            f" · {self.new} new · {self.promoted} promoted{state}"
        )


class Summary(NamedTuple):
    """`str()` gives the text. A figure that could not be read is None, and `problems` says why."""

    pr: int
    rounds: list[RoundRow]
    dispositions: dict[str, int]
    reported: list[str]
    remaining: Remaining | None
    stats: Stats | None
    ended: str
    branch: str | None
    warnings: list[str]
    problems: list[GitthreadsError]

    @property
    def exit_code(self) -> int:
        return self.problems[0].exit_code if self.problems else 0

    def lines(self) -> list[tuple[str, str]]:
        """Everything below the rounds, as label and text."""
        totals = " · ".join(f"{count} {name}" for name, count in self.dispositions.items())
        return [
            *([("threads", totals)] if self.rounds else [("rounds", "none")]),
            *(("reported", report) for report in self.reported),
            ("remaining", describe_remaining(self.remaining) if self.remaining else "unknown"),
            *self._ledger_lines(),
            ("ended", self.ended),
            ("branch", self.branch or "none (HEAD is detached)"),
        ]

    def __str__(self) -> str:
        rest = (f"{label}: {text}" for label, text in self.lines())
        return "\n".join([f"Review of #{self.pr}", *map(str, self.rounds), *rest])

    def to_json(self) -> dict[str, object]:
        unknown = dict.fromkeys(Remaining(0, 0, 0).to_json())
        return {
            **self._asdict(),
            "rounds": [row._asdict() for row in self.rounds],
            **(self.remaining.to_json() if self.remaining else unknown),
            "stats": self.stats.to_json() if self.stats else None,
            "problems": [
                {"path": error.path, "line": error.line, "message": str(error)}
                for error in self.problems
            ],
        }

    def _ledger_lines(self) -> list[tuple[str, str]]:
        stats = self.stats
        if stats is None or stats.pr is None or not stats.present:
            return [("ledger", "absent" if stats else "unknown")]
        ours = (
            f"{plural(stats.pr.hits, 'hit')} · {stats.pr.recurring} recurring"
            f" · {plural(stats.pr.new_classes, 'new class', 'new classes')}"
        )
        whole = (
            f"{plural(stats.hits, 'hit')} · {plural(stats.classes, 'class', 'classes')}"
            f" · {stats.recurring} recurring · {stats.promoted} promoted"
        )
        return [("pull request", ours), ("ledger", whole)]


def round_rows(rounds: list[Round]) -> list[RoundRow]:
    return [
        RoundRow(number, len(one.hits), one.recurring, one.new, len(one.rules), one.finished)
        for number, one in enumerate(rounds, 1)
    ]


def last_dispositions(rounds: list[Round]) -> tuple[dict[str, int], list[str]]:
    """The totals, and the skipped threads' reasons. Only a thread's last disposition counts."""
    last = {thread: one for one in rounds for thread in one.dispositions}
    totals = Counter(one.dispositions[thread] for thread, one in last.items())
    reasons = {thread: reason for one in rounds for thread, reason in one.reported.items()}
    skipped = [text for key, text in reasons.items() if last[key].dispositions[key] == "skip"]
    return {name: totals[name] for name in DISPOSITIONS}, skipped


def describe_remaining(remaining: Remaining) -> str:
    parts = [plural(remaining.bots, "bot thread")]
    if remaining.others:
        parts.append(f"{remaining.others} by others")
    if remaining.deleted:
        parts.append(f"{remaining.deleted} by deleted accounts")
    return " · ".join(parts)
