"""`audit`: one queue of all that may no longer be true."""

from dataclasses import dataclass, field

from gitthreads.audit import (
    changed_code,
    conflicts,
    idle_threads,
    missing_paths,
    old_steps,
    weak_rules,
)
from gitthreads.audit.count import kept_file, remember_count
from gitthreads.audit.item import Item
from gitthreads.audit.memory import Memory
from gitthreads.errors import FileError, GitError
from gitthreads.index.index import Index
from gitthreads.index.summaries import problems
from gitthreads.model import Problem
from gitthreads.rules.change import text_of
from gitthreads.sources import threads
from gitthreads.sources.others import YOURS, private
from gitthreads.threads.store import ThreadStore, warn_if_incomplete

AUDITED = (threads, *YOURS)
# The most urgent first.
_KINDS = {
    "conflict": conflicts.find,
    "code": changed_code.find,
    "rule": weak_rules.find,
    "step": old_steps.find,
    "path": missing_paths.find,
    "idle": idle_threads.find,
}


@dataclass(frozen=True)
class Audit:
    """`unchecked` says why, for each kind of item that could not be looked for."""

    items: list[Item]
    unchecked: dict[str, str]
    problems: list[Problem]
    notices: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, object]:
        return {
            "items": [item.to_json() for item in self.items],
            "unchecked": self.unchecked,
            "problems": [problem.to_json() for problem in self.problems],
        }


def audit(store: ThreadStore) -> Audit:
    """What may no longer be true, the most urgent first. It changes nothing."""
    index = store.index(*AUDITED)
    queue = find_items(index)
    warn_if_incomplete(store, index, queue.problems)
    for kind, cause in queue.unchecked.items():
        store.notify(f"no {kind} item was looked for: {cause}")
    for notice in queue.notices:
        store.notify(notice)
    return queue


def find_items(index: Index, seconds: float | None = None) -> Audit:
    memory, unchecked, unreadable = Memory(index, seconds), {}, problems(index)
    kept = set(text_of(kept_file(index.repository)).split())
    items: list[Item] = []
    for kind, find in _KINDS.items():
        try:
            if kind != "code":  # whatever the conflicts had time to look at is at hand
                memory.git.check_time()
            kept.update(one.attributes.get("kept", "") for one in memory.said if one.stands)
            items += (item for item in find(memory) if item.id not in kept)
        except (GitError, FileError) as error:
            unchecked[kind] = error.message
    if private.NAME in index.stamps:  # the pages have a queue of their own
        remember_count(index.repository, len(items), not unchecked)
    return Audit(items, unchecked, unreadable, memory.notices)
