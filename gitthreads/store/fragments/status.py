"""Counting a change to a fragment as a change to its thread."""

from __future__ import annotations

from gitthreads.store.fragments import folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping


def threads_of(changed: Iterable[str], threads: Iterable[str]) -> dict[str, str]:
    """The thread of each fragment among the changed paths, if it is one of `threads`."""
    keys = {path: folder.key_in(path) for path in changed if folder.is_fragment_path(path)}
    by_key = {folder.key_of(path): path for path in threads} if keys else {}
    return {path: by_key[key] for path, key in keys.items() if key in by_key}


def by_thread(states: Mapping[str, str], threads: Iterable[str]) -> dict[str, str]:
    """git's status, with each thread's uncommitted fragments replaced by the thread."""
    owners = threads_of(states, threads)
    touched = {path: "!!" if states[one] == "!!" else " M" for one, path in owners.items()}
    return touched | {path: state for path, state in states.items() if path not in owners}
