"""What stands in a thread, for tests that have only the thread."""

from gitthreads.briefing.brief import Brief
from gitthreads.knowledge import selecting
from gitthreads.knowledge.standing import statements_of


def standing(thread, kind):
    """The text of each statement of that kind."""
    return [one.text for one in selecting.standing(statements_of(thread), kind)]


def brief_of(thread):
    return Brief(thread, statements_of(thread))
