"""The mark that briefings and recall put on a statement whose code has changed or gone."""

from collections.abc import Iterable
from functools import cached_property

from gitthreads.citations.citation import CHANGING, Citation
from gitthreads.citations.locator import Locator
from gitthreads.citations.states import located, with_states
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.knowledge.statement import Statement, joined
from gitthreads.text import first_few, one_line

_PLACES_NAMED = 2


class Marks:
    """What takes over `seconds` in all goes unmarked."""

    def __init__(self, repository: Repository, seconds: float | None = None) -> None:
        self._repository = repository
        self._seconds = seconds

    def outdated(self, statements: Iterable[Statement]) -> list[Citation]:
        return [citation for citation in self.citations(statements) if citation.outdated]

    def citations(self, statements: Iterable[Statement]) -> list[Citation]:
        """Ask about many at once, since that starts git a few times in all."""
        citing = [one for one in statements if one.citations and not one.origin]
        return with_states(self._locator, located(self._locator, citing)) if citing else []

    @cached_property
    def _locator(self) -> Locator:
        return Locator(TimedGit(self._repository, self._seconds))


def code_mark(statement: Statement, outdated: Iterable[Citation]) -> str:
    """Empty, or a space and the mark. Statements that were joined have all their ids."""
    ids = statement.id.split()
    own = [
        one
        for one in outdated
        if one.thread_path == statement.path and (one.id in ids or one.entry_id in ids)
    ]
    parts = []
    for label in dict.fromkeys(map(_label, own)):
        alike = [one for one in own if _label(one) == label]
        places = list(dict.fromkeys(one.described for one in alike))
        latest = max(alike, key=lambda one: one.changed_at or 0)
        named = first_few([one_line(place, 100) for place in places], _PLACES_NAMED)
        parts.append(joined(f"{label}: {named}", latest.cause))
    return f" [{'; '.join(parts)}]" if parts else ""


def _label(citation: Citation) -> str:
    return CHANGING if citation.uncommitted else f"code {citation.state}"
