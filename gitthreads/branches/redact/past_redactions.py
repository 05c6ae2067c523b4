"""Entries that commits with the `Threads-Rewrite` trailer removed from threads.

A three-way merge sees a removal only if the common ancestor had the entry. After a squash or a
cherry-pick it did not, so the other side's copy looks new. Only history shows that it was redacted.
"""

import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitthreads import times
from gitthreads.branches.identity import is_same, written_entries
from gitthreads.branches.merge.by_file_type import merge
from gitthreads.branches.report.changes import Changes
from gitthreads.formats.document import Document
from gitthreads.formats.links import without_layout
from gitthreads.git.changes import commits_with_trailer
from gitthreads.git.refs import read_at, resolve_commit
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.conflicts import Stages
from gitthreads.model import Entry, Thread
from gitthreads.threads.elsewhere.committed import try_parse

TRAILER = "Threads-Rewrite"
_CLOCK_SKEW_SECONDS = 86_400


class Redaction(NamedTuple):
    """`entries` are those that the commit took out of a thread, and no later rewrite put back."""

    commit: str
    before: Thread
    after: Thread | None
    entries: set[Entry]

    def found_in(self, thread: Thread) -> set[Entry]:
        is_its_thread = any(one and is_same(one, thread) for one in (self.before, self.after))
        removed = set(map(without_layout, self.entries)) if is_its_thread else set()
        return {entry for entry in thread.entries if removed and without_layout(entry) in removed}


def changes_in(repository: Repository, commit: str) -> Changes:
    return Changes(repository, resolve_commit(repository, f"{commit}^"), commit)


def redactions(
    repository: Repository, heads: Sequence[str], entries: Iterable[Entry]
) -> list[Redaction]:
    """Oldest first, from as far back as the oldest of these entries could have been redacted."""
    written = [times.instant(entry.timestamp) for entry in entries]
    if not written or not heads:
        return []
    since = int(max(0, min(*written, time.time()) - _CLOCK_SKEW_SECONDS))
    found: list[Redaction] = []
    for commit, _ in commits_with_trailer(repository, TRAILER, f"--max-age={since}", *heads):
        for old, new in changes_in(repository, commit).threads:
            had, has = set(written_entries(old)), set(written_entries(new))
            for earlier in found if new else ():
                earlier.entries.difference_update(has - had)
            if old and had - has:
                found.append(Redaction(commit, old, new, had - has))
    return found


def redacted_again(
    repository: Repository, path: str, stages: Stages, heads: Sequence[str]
) -> Stages:
    """The stages, with each redaction in `heads` applied to any side that still has the text."""

    def thread_in(data: bytes | None) -> Thread | None:
        document = try_parse(path, data)
        return document.thread if isinstance(document, Document) else None

    base, *sides = stages
    known = set(written_entries(thread_in(base)))
    added = {entry for side in sides for entry in written_entries(thread_in(side))} - known
    for redaction in redactions(repository, heads, added):
        for at, side in enumerate(sides):
            thread = thread_in(side)
            if not (side and thread and redaction.after and redaction.found_in(thread) - known):
                continue
            before = read_at(repository, f"{redaction.commit}^", redaction.before.path) or b""
            after = read_at(repository, redaction.commit, redaction.after.path) or b""
            is_its_revert = (base, side) == (after, before)
            replayed = merge(before, side, after, path, is_edit=lambda *_: True)
            if not is_its_revert and not replayed.conflict:  # else `verify` reports it
                sides[at] = replayed.data
    return [base, *sides]
