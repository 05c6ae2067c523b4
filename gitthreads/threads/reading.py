"""Reading one thread, and the statements of one or of all."""

from collections.abc import Iterable
from typing import get_args

from gitthreads.errors import UsageError
from gitthreads.index.summaries import problems, summary_of
from gitthreads.knowledge.standing import as_it_stands
from gitthreads.knowledge.statement import State, Statement
from gitthreads.knowledge.successors import Successors
from gitthreads.model import Results, Summary, Thread
from gitthreads.sources import registry
from gitthreads.sources.others import OTHERS
from gitthreads.sources.thread_record import statements_in
from gitthreads.store.dates import Dates
from gitthreads.threads.elsewhere.committed import document_at
from gitthreads.threads.names.lookup import load_named, read_only_thread
from gitthreads.threads.store import ThreadStore, warn_if_incomplete


def get_thread(store: ThreadStore, ref: str, *, at: str | None = None) -> Thread:
    """The thread in the work tree, or as it is `at` a commit or branch."""
    repository = store.repository
    if at is None and (found := read_only_thread(repository, ref)):
        return as_it_stands(found)
    document = load_named(repository, ref) if at is None else document_at(repository, ref, at)
    for remark in document.remarks:
        store.notify(remark)
    return as_it_stands(document.thread)


def read_statements(
    store: ThreadStore,
    ref: str | None = None,
    *,
    kind: str | Iterable[str] = (),
    state: str | Iterable[str] = (),
    source: str | Iterable[str] = (),
) -> Results[Statement]:
    """What one thread says, or every source. Each filter takes one value or several.

    The stores beyond this checkout are read only if `source` names them.
    """
    kinds, states, names = (
        {one} if isinstance(one, str) else set(one) for one in (kind, state, source)
    )
    _refuse_unknown("state", states, get_args(State))
    _refuse_unknown("source", names, [each.NAME for each in (*registry.ALL, *OTHERS)])
    if ref is None:
        sources = [each for each in registry.ALL if each.NAME in names or not names]
        sources += [each for each in OTHERS if each.NAME in names]
        index = store.index(*sources)
        paths = [path for each in sources for path in index.records(each)]
        found = Results(Dates(store.repository).fill_in(index.statements(paths)), problems(index))
        warn_if_incomplete(store, index, found.problems)
    else:
        found = Results(statements_for(store, get_thread(store, ref)))
    found[:] = [
        one
        for one in found
        if one.kind in (kinds or [one.kind])
        and one.state in (states or [one.state])
        and one.source in (names or [one.source])
    ]
    return found


def recorded_elsewhere(store: ThreadStore, kinds: set[str]) -> list[tuple[Summary, Statement]]:
    """What the documents and history state of these kinds, each with its record."""
    if not kinds:
        return []
    index = store.index(registry.history, registry.documents)
    for problem in problems(index):
        store.notify(f"not read: {problem}")

    def read(_: object) -> list[tuple[Summary, Statement]]:
        files = index.rows(f"SELECT file FROM threads WHERE source IN ({index.source_names})")
        said = ((file, one) for (file,) in files for one in index.content(file).statements)
        return [(summary_of(index, file), one) for file, one in said if one.kind in kinds]

    return index.query(read)


def statements_for(
    store: ThreadStore,
    thread: Thread,
    successors: Successors | None = None,
    dates: Dates | None = None,
) -> list[Statement]:
    """Those of a thread in hand, as the index gives them. For many, pass what they can share."""
    statements = statements_in(store.repository, thread)
    successors = store.index().successors if successors is None else successors
    if by := successors.of(thread.id, thread.created):
        statements = [one._replace(superseded_by=by) for one in statements]
    return (dates or Dates(store.repository)).fill_in(statements)


def _refuse_unknown(noun: str, given: set[str], known: Iterable[str]) -> None:
    if unknown := sorted(given - set(known)):
        raise UsageError(f"no such {noun}: {unknown[0]}", hint=f"use {', '.join(known)}")
