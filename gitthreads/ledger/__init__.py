"""The pattern ledger: review findings counted by class, and the rules they earn."""

from gitthreads.exports import lazy_exports
from gitthreads.ledger.errors import (
    AlreadyPromotedError,
    AlreadyRecordedError,
    BelowThresholdError,
    MalformedLedgerError,
    RefusedValueError,
)

__all__ = [
    "AlreadyPromotedError",
    "AlreadyRecordedError",
    "BelowThresholdError",
    "Hit",
    "Ledger",
    "MalformedLedgerError",
    "RefusedValueError",
    "Retired",
    "Rule",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.ledger.file.entries import Hit, Retired, Rule
    from gitthreads.ledger.ledger import Ledger
else:
    __getattr__ = lazy_exports(__name__, {"file.entries": "Hit Retired Rule", "ledger": "Ledger"})
