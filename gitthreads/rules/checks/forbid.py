"""`--forbid PATTERN`: an added line in scope matches."""

from collections.abc import Iterator

from gitthreads.knowledge.patterns import Scope, in_scope, regex, utf8
from gitthreads.rules.change import exception_in
from gitthreads.rules.work import Breach, Work


def breaches(pattern: str, scope: Scope, work: Work) -> Iterator[Breach]:
    # One search of all the lines saves one for each, unless it means something else there.
    means_the_same = not any(anchor in pattern for anchor in (r"\A", r"\z", "-m"))
    for path, added, _ in work.changes:
        if not added or not in_scope(scope, path):
            continue
        if added[1:] and means_the_same:
            together = utf8("\n".join([line.text for line in added]))
            if not regex(f"(?m){pattern}").search(together):
                continue
        for number, text in added:
            if regex(pattern).search(utf8(text)) and not exception_in(text):
                yield Breach(path, number, text)
