"""Waits: a committed question, a deadline, and an answer that is never stored."""

from gitthreads.exports import lazy_exports

__all__ = ["Check", "Checks", "Imported", "Waits"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.waits.importing import Imported
    from gitthreads.waits.judge import Check, Checks
    from gitthreads.waits.waits import Waits
else:
    __getattr__ = lazy_exports(
        __name__, {"importing": "Imported", "judge": "Check Checks", "waits": "Waits"}
    )
