"""The pattern ledger: review findings counted by class, and the rules they earn."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.ledger.counting import ClassCount, PullRequestStats, Stats
    from gitthreads.ledger.entries import Hit, Retired, Rule
    from gitthreads.ledger.errors import (
        AlreadyPromotedError,
        AlreadyRecordedError,
        BelowThresholdError,
        LedgerFileError,
        LockHeldError,
        MalformedLedgerError,
        OverBudgetError,
        RefusedValueError,
        SettingsError,
    )
    from gitthreads.ledger.ledger import Ledger
    from gitthreads.ledger.report import Report, RuleOutcome
    from gitthreads.ledger.results import Promotion, Recorded, Retirement, Verification
    from gitthreads.ledger.settings import Threshold

__all__ = [
    "AlreadyPromotedError",
    "AlreadyRecordedError",
    "BelowThresholdError",
    "ClassCount",
    "Hit",
    "Ledger",
    "LedgerFileError",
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
    "SettingsError",
    "Stats",
    "Threshold",
    "Verification",
]

if not TYPE_CHECKING:  # a type checker must still catch a misspelt name

    def __getattr__(name):
        if name in __all__:
            from importlib import import_module

            for module in ("errors", "entries", "settings", "counting", "ledger", "report"):
                if found := getattr(import_module(f"{__name__}.{module}"), name, None):
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
