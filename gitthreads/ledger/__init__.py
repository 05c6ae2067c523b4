"""The pattern ledger: review findings counted by class, and the rules they earn."""

from typing import TYPE_CHECKING

from gitthreads.exports import lazy_exports

if TYPE_CHECKING:
    from gitthreads.config.agents_toml import Threshold as Threshold
    from gitthreads.ledger.analysis.counting import (
        ClassCount as ClassCount,
        PullRequestStats as PullRequestStats,
        Stats as Stats,
    )
    from gitthreads.ledger.analysis.report import Report as Report
    from gitthreads.ledger.analysis.rule_history import RuleOutcome as RuleOutcome
    from gitthreads.ledger.errors import (
        AlreadyPromotedError as AlreadyPromotedError,
        AlreadyRecordedError as AlreadyRecordedError,
        BelowThresholdError as BelowThresholdError,
        LedgerFileError as LedgerFileError,
        LockHeldError as LockHeldError,
        MalformedLedgerError as MalformedLedgerError,
        OverBudgetError as OverBudgetError,
        RefusedValueError as RefusedValueError,
    )
    from gitthreads.ledger.file.entries import (
        Hit as Hit,
        LedgerHit as LedgerHit,
        Retired as Retired,
        Rule as Rule,
    )
    from gitthreads.ledger.file.syntax import LineProblem as LineProblem
    from gitthreads.ledger.operations import (
        Ledger as Ledger,
        Promotion as Promotion,
        Recorded as Recorded,
        Retirement as Retirement,
        Verification as Verification,
    )
else:
    # Hooks import this package to find the ledger and read its rules, and need none of these.
    __all__, __getattr__ = lazy_exports(
        __name__,
        {
            "analysis.counting": "ClassCount PullRequestStats Stats Threshold",
            "analysis.report": "Report",
            "analysis.rule_history": "RuleOutcome",
            "errors": "AlreadyPromotedError AlreadyRecordedError BelowThresholdError "
            "LedgerFileError LockHeldError MalformedLedgerError OverBudgetError RefusedValueError",
            "file.entries": "Hit LedgerHit Retired Rule",
            "file.syntax": "LineProblem",
            "operations": "Ledger Promotion Recorded Retirement Verification",
        },
    )
