"""What may reach a commit, a report or a page that others will read."""

from gitthreads.knowledge.statement import Statement
from gitthreads.model import Summary


def may_be_shared(said: Summary | Statement) -> bool:
    """Only what this checkout holds: nothing private, personal, linked or in another worktree.

    A reader that names no source beyond the checkout meets nothing else. One that takes a REF, or
    reads those sources, asks this before it writes for others.
    """
    return not said.store
