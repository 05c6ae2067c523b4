"""`--no-edit`: an agent writes a file in scope by hand. The tool that generates it still may."""

from collections.abc import Iterator

from gitthreads.knowledge.patterns import Scope, in_scope
from gitthreads.rules.change import Breach, Work


def breaches(_value: str, scope: Scope, work: Work) -> Iterator[Breach]:
    return (Breach(path) for path in work.written if in_scope(scope, path))
