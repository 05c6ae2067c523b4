"""Why recall would fall back on words, for a user who turned meaning on."""

from collections.abc import Iterator

from gitthreads.config.folders import uses_meaning
from gitthreads.recall.meaning.installed import SET_UP, ModelError
from gitthreads.setup.checks.finding import Finding
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.setup.meaning import all_vectors, check_files

# The next prompt embeds about so many.
_FEW_THREADS = 5


def model(snapshot: Snapshot) -> Iterator[Finding]:
    if not uses_meaning():
        return
    try:
        check_files()
        vectors, count = all_vectors(snapshot.store)
    except ModelError as error:
        cause = f"recall cannot use meaning: {error.message}"
        yield Finding("meaning", "warning", cause, error.hint or SET_UP, error.path)
        return
    if count > _FEW_THREADS:
        cause = f"{count:,} threads and records are not embedded yet, and are found by words only"
        yield Finding("meaning", "warning", cause, SET_UP, fix=vectors.fill)
