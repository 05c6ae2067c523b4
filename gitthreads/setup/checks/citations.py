"""The check for entries whose code has changed or gone."""

from collections.abc import Iterator

from gitthreads.citations.states import by_importance
from gitthreads.knowledge.statement import BINDING
from gitthreads.recall.why import list_citations
from gitthreads.setup.checks.finding import Finding
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.text import one_line, plural, shell_word

_NAMED = 3


def outdated(snapshot: Snapshot) -> Iterator[Finding]:
    """A path in a resolved thread's notes is history, and text typed by hand has no entry."""
    citations = [
        one
        for one in list_citations(snapshot.store)
        if one.outdated and one.entry
        if not one.statement.in_closed_thread or one.statement.rank <= BINDING
    ]
    entries = list({(one.thread, one.entry): one for one in by_importance(citations, [])}.values())
    if not entries:
        return
    named = ", ".join(
        f"{one_line(one.thread)} entry {one.entry} ({one_line(one.place, 100)})"
        for one in entries[:_NAMED]
    )
    count = plural(len(entries), "entry cites", "entries cite")
    cause = f"{count} code that has changed or gone: {named}{', …' * (len(entries) > _NAMED)}"
    command = f"gitthreads append {shell_word(entries[0].thread)} TEXT"
    hint = (
        f"read them with `gitthreads why .`, then run `{command} --confirms {entries[0].entry}` "
        "for one that still holds, or use --corrects"
    )
    yield Finding("citations", "warning", cause, hint)
