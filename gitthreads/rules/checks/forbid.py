"""`--forbid PATTERN`: a line that is new to the scope matches."""

from collections.abc import Iterator

from gitthreads.knowledge.patterns import Scope, in_scope, regex, utf8
from gitthreads.rules.change import Breach, Work, exception_in


def breaches(pattern: str, scope: Scope, work: Work) -> Iterator[Breach]:
    # One search of all the lines saves one for each, unless it means something else there.
    means_the_same = not any(anchor in pattern for anchor in (r"\A", r"\z", "-m"))
    for path, new, _, moved in work.changes:
        if not (new or moved) or not in_scope(scope, path):
            continue
        added = [*new, *moved]
        if added[1:] and means_the_same:
            together = utf8("\n".join([line.text for line in added]))
            if not regex(f"(?m){pattern}").search(together):
                continue
        for line in added:
            if not regex(pattern).search(utf8(line.text)) or exception_in(line.text):
                continue
            if not any(in_scope(scope, source) for source in moved.get(line, ())):
                yield Breach(path, *line)
