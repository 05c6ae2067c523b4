"""The statements whose scope holds a path."""

from collections.abc import Iterable, Iterator, Mapping

from gitthreads.citations.citation import Citation
from gitthreads.index.index import Index
from gitthreads.knowledge.patterns import Scope, in_scope
from gitthreads.knowledge.statement import Statement

# The files of each path that is asked about: itself, or all in a folder.
Files = Mapping[str, list[str]]


def scoped(index: Index, files: Files) -> Iterator[Citation]:
    for source, scopes in sorted(index.facts("scopes").items()):
        asked = {name: _holding(scope, files) for name, scope in scopes.items()}
        for statement in index.statements([source] if any(asked.values()) else []):
            if statement.stands:  # another record may have superseded it
                yield from (
                    Citation.of_scope(statement, path) for path in asked.get(statement.id, ())
                )


def among(scopes: Iterable[tuple[Statement, Scope]], files: Files) -> Iterator[Citation]:
    """The same, for statements that are at hand."""
    for statement, scope in scopes:
        if scope:
            yield from (Citation.of_scope(statement, path) for path in _holding(scope, files))


def _holding(scope: Scope, files: Files) -> list[str]:
    return [path for path, own in files.items() if any(in_scope(scope, file) for file in own)]
