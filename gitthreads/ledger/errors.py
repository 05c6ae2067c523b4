"""The ledger's own exit codes."""

from gitthreads.errors import FileError, GitthreadsError


class AlreadyRecordedError(GitthreadsError):
    """The ledger has a hit for this review thread."""

    exit_code = 10


class BelowThresholdError(GitthreadsError):
    """The class has too few hits to earn a rule."""

    exit_code = 12


class AlreadyPromotedError(GitthreadsError):
    """The class has a rule."""

    exit_code = 13


class MalformedLedgerError(FileError):
    """The ledger does not parse, so nothing in it is counted."""

    exit_code = 18


class RefusedValueError(GitthreadsError):
    """A value that the ledger will not store."""

    exit_code = 19


class LedgerFileError(FileError):
    """The ledger or its history could not be read, or the ledger not locked or written."""

    exit_code = 20


class OverBudgetError(GitthreadsError):
    """The checklist is too long for a prompt."""

    exit_code = 21


class LockHeldError(GitthreadsError):
    """The lock's owner may still be running."""

    exit_code = 22
