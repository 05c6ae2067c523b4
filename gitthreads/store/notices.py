"""Saying what a result leaves out."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gitthreads.git.repository import Repository
    from gitthreads.model import Problem


def warn(message: str) -> None:
    """Where remarks go when the caller named no place for them."""
    import warnings

    warnings.warn(message, stacklevel=4)


def remark_on_gaps(
    repository: Repository, notify: Callable[[str], None], problems: list[Problem]
) -> None:
    from gitthreads.store.sparse import hidden_notice

    if notice := hidden_notice(repository):
        notify(notice)
    if notify is warn:  # a caller that handles remarks reads `problems` itself
        for problem in problems:
            warn(str(problem))
