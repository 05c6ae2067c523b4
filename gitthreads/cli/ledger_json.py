"""The ledger's values as `--json` gives them."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.ledger import (
        ClassCount,
        Hit,
        Report,
        Retired,
        Rule,
        RuleOutcome,
        Stats,
        Threshold,
    )


def fields(value: Hit | Rule | Retired | ClassCount) -> dict[str, object]:
    return {"class" if key == "class_name" else key: item for key, item in value._asdict().items()}


def threshold(value: Threshold) -> dict[str, object]:
    return {"threshold": value.value, "threshold_source": value.source}


def stats(value: Stats) -> dict[str, object]:
    figures: dict[str, object] = {
        "ledger": "present" if value.present else "absent",
        "hits": value.hits,
        "classes": value.classes,
        "recurring": value.recurring,
        "promoted": value.promoted,
        **threshold(value.threshold),
    }
    if pr := value.pr:
        figures.update(pr_hits=pr.hits, pr_recurring=pr.recurring, pr_new_classes=pr.new_classes)
    return figures


def report(value: Report) -> dict[str, object]:
    return {
        **stats(value.stats),
        "rules": [_outcome(row) for row in value.rules],
        "pull_requests": [row._asdict() for row in value.pull_requests],
        "due": [fields(row) for row in value.due],
    }


def _outcome(row: RuleOutcome) -> dict[str, object]:
    return {
        **fields(row.rule),
        "commit": row.commit,
        "date": row.date,
        "before": row.before,
        "after": row.after,
        "later_prs": row.later_prs,
        "verdict": row.verdict,
        "retired": row.retired and {"date": row.retired.date, "reason": row.retired.reason},
    }
