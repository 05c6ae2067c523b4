"""The ledger's values as `--json` gives them."""

from gitthreads.ledger.analysis.counting import ClassCount
from gitthreads.ledger.analysis.report import Report
from gitthreads.ledger.analysis.verdicts import RuleOutcome
from gitthreads.ledger.file.entries import LedgerHit, Retired, Rule, as_json


def fields(value: LedgerHit | Rule | Retired | ClassCount) -> dict[str, object]:
    return as_json(value._asdict())


def report(value: Report) -> dict[str, object]:
    return {
        **value.stats.to_json(),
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
