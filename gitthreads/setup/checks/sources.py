"""The check of the documents and history that are read in place."""

from collections.abc import Iterator

from gitthreads.index.summaries import problems
from gitthreads.setup.checks.finding import Finding
from gitthreads.setup.checks.snapshot import Snapshot


def unreadable(snapshot: Snapshot) -> Iterator[Finding]:
    """Only a warning, since these files are other tools'."""
    for one in problems(snapshot.found):
        hint = one.hint or "fix it, or turn its source off under `[sources]` in the team's settings"
        yield Finding("sources", "warning", one.cause, hint, one.path, one.line)
