"""The lines that a tool call touches."""

import os
from collections.abc import Iterable, Iterator

from gitthreads.agents.event import Edit, Event
from gitthreads.citations.reference import paths_in
from gitthreads.git.repository import Repository
from gitthreads.knowledge.statement import Span
from gitthreads.rules.change import FileChange, between, text_of

_PAST_ANY_END = 1 << 40


def planned_changes(repository: Repository, edits: Iterable[Edit]) -> Iterator[FileChange]:
    """Before the edits are made. Text that is not found as it was sent has no line numbers."""
    by_file: dict[str, list[Edit]] = {}
    for edit in edits:
        for path in paths_in(repository, [edit.path]):
            by_file.setdefault(path, []).append(edit)
    for path, own in by_file.items():
        before = after = _text(repository, path)
        location = repository.path(path)
        # As in git's diff, a file that was binary gains no lines. UTF-16 is such a one.
        is_binary = not before and os.path.isfile(location) and os.path.getsize(location) > 3
        for _, old, new, everywhere in own:
            old = old and old.replace("\r\n", "\n")
            if old is None or not (old or after):
                after = new
            elif old and old in after:
                after = after.replace(old, new, -1 if everywhere else 1)
            else:
                yield between(path, old, new, numbered=False)
        yield between(path, before, "" if is_binary else after)


def lines_seen(repository: Repository, event: Event) -> dict[str, list[Span]]:
    """After the tool: the lines that it read or wrote, for the files where that is not all."""
    spans: dict[str, list[Span]] = {}
    for read in (*event.reads, *(event.shell.files() if event.shell else ())):
        for path in paths_in(repository, [read.path]) if read.first > 1 or read.last else ():
            spans.setdefault(path, []).append((read.first, read.last or _PAST_ANY_END))
    for edit in event.edits:
        for path in paths_in(repository, [edit.path]) if edit.old else ():
            own, new = spans.setdefault(path, []), edit.new.removesuffix("\n")
            start, found, _ = _text(repository, path).partition(new) if new else ("", "", "")
            first = start.count("\n") + 1
            own += [(first, first + new.count("\n"))] if found else []
    return spans


def _text(repository: Repository, path: str) -> str:
    return text_of(repository.path(path)).replace("\r\n", "\n")
