"""Noticing that a change puts back what a revert took out. It is a remark, and never a rule."""

import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from gitthreads.index.index import Index
from gitthreads.knowledge.statement import Statement
from gitthreads.rules.change import FileChange
from gitthreads.sources.history.lines import put_back, removed_from


class Redone(NamedTuple):
    """`line` is the first that comes back, or None where that is not known."""

    revert: Statement
    path: str
    line: int | None

    def to_json(self) -> dict[str, object]:
        said = {"commit": self.revert.path, "date": self.revert.date, "text": self.revert.text}
        return {**said, "path": self.path, "line": self.line}


def redone(
    index: Index, changes: Iterable[FileChange], own: Collection[str] | None = None
) -> list[Redone]:
    """Each revert once, the newest first. The index must have the source of history.

    `own` are the commits of the branch that makes the changes: these have not landed again.
    """
    found: dict[str, Redone] = {}
    for change in (change for change in changes if change.added):
        for commit, files in index.facts(removed_from(change.path)).items():
            for path, removed in files.items():
                is_another = path != change.path and os.path.exists(index.repository.path(path))
                if commit in found or is_another:
                    continue
                if back := put_back(removed, [line.text for line in change.added]):
                    revert = index.statements([commit])[0]
                    if revert.stands or _stood_before(revert, own):
                        found[commit] = Redone(
                            revert, change.path, change.added[back[0]].number or None
                        )
    return sorted(found.values(), key=lambda one: one.revert.date or "", reverse=True)


def _stood_before(revert: Statement, own: Collection[str] | None) -> bool:
    return own is not None and all(commit in own for commit in revert.attributes["undone_by"])
