"""The pattern ledger: review findings counted by class, and the rules they earn."""

from typing import TYPE_CHECKING

from gitthreads.exports import lazy_exports
from gitthreads.ledger.errors import (
    AlreadyPromotedError,
    AlreadyRecordedError,
    BelowThresholdError,
    LedgerFileError,
    LockHeldError,
    MalformedLedgerError,
    OverBudgetError,
    RefusedValueError,
)

__all__ = [
    "AlreadyPromotedError",
    "AlreadyRecordedError",
    "BelowThresholdError",
    "ClassCount",
    "Hit",
    "Ledger",
    "LedgerFileError",
    "LedgerHit",
    "LineProblem",
    "LockHeldError",
    "MalformedLedgerError",
    "OverBudgetError",
    "Promotion",
    "PullRequestStats",
    "Recorded",
    "RefusedValueError",
    "Report",
    "Retired",
    "Retirement",
    "Rule",
    "RuleOutcome",
    "Stats",
    "Threshold",
    "Verification",
]

if TYPE_CHECKING:
    from gitthreads.config.agents_toml import Threshold
    from gitthreads.ledger.analysis.counting import ClassCount, PullRequestStats, Stats
    from gitthreads.ledger.analysis.report import Report
    from gitthreads.ledger.analysis.verdicts import RuleOutcome
    from gitthreads.ledger.file.entries import Hit, LedgerHit, Retired, Rule
    from gitthreads.ledger.file.syntax import LineProblem
    from gitthreads.ledger.operations import Ledger, Promotion, Recorded, Retirement, Verification
else:
    # Hooks import this package to find the ledger and read its rules, and need none of these.
    __getattr__ = lazy_exports(
        __name__,
        {
            "analysis.counting": "ClassCount PullRequestStats Stats Threshold",
            "analysis.report": "Report",
            "analysis.verdicts": "RuleOutcome",
            "file.entries": "Hit LedgerHit Retired Rule",
            "file.syntax": "LineProblem",
            "operations": "Ledger Promotion Recorded Retirement Verification",
        },
    )
