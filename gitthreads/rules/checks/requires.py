"""`--requires GLOB`: a branch changes the scope, and nothing that the glob matches."""

from collections.abc import Iterator

from gitthreads.knowledge.patterns import Scope, in_scope, scope_of
from gitthreads.rules.change import Breach, Work, exception_in


def breaches(glob: str, scope: Scope, work: Work) -> Iterator[Breach]:
    """Only the first file is named. One that gains an exception does not count."""
    if work.branch is None:
        return
    for path, added, *_ in work.changes:
        if in_scope(scope, path) and not any(exception_in(line.text) for line in added):
            wanted = scope_of([glob])
            if not any(in_scope(wanted, changed) for changed in work.branch):
                yield Breach(path, added[0].number if added else 0)
            return
