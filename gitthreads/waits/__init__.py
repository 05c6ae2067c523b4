"""Waits: a condition and a deadline, stored in a thread. Whether it is met is never stored."""

from typing import TYPE_CHECKING

from gitthreads.exports import lazy_exports

# The prompt hook loads one module of this package. All of them would double its time.
if TYPE_CHECKING:
    from gitthreads.waits.checker import Check as Check, Checks as Checks
    from gitthreads.waits.cogos_import import Imported as Imported
    from gitthreads.waits.waits import Waits as Waits
else:
    __all__, __getattr__ = lazy_exports(
        __name__, {"cogos_import": "Imported", "checker": "Check Checks", "waits": "Waits"}
    )
