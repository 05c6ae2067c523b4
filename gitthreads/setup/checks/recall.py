"""Checks on what recall reads beside the threads, and on its model."""

from collections.abc import Iterator

from gitthreads.config.folders import uses_meaning
from gitthreads.index.summaries import problems
from gitthreads.recall.meaning.installed import SET_UP, ModelError
from gitthreads.setup.checks.finding import Finding
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.setup.meaning import all_vectors, check_files

# The next prompt embeds about so many.
_FEW_THREADS = 5


def unreadable(snapshot: Snapshot) -> Iterator[Finding]:
    """Only a warning, since these files are other tools'."""
    for one in problems(snapshot.found):
        hint = one.hint or "fix it, or turn its source off under `[sources]` in the team's settings"
        yield Finding("sources", "warning", one.cause, hint, one.path, one.line)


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
