"""Threads in other worktrees and on other branches. Nothing here writes to them."""

from __future__ import annotations

from gitthreads.errors import FileError, ThreadError
from gitthreads.git.refs import other_worktrees, resolve_commit, short_ref
from gitthreads.git.repository import Repository
from gitthreads.store import paths
from gitthreads.store.cache.views import SUMMARY_FIELDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    from gitthreads.model import Problem, Summary, Thread
    from gitthreads.store.listing import Listing
    from gitthreads.store.store import ThreadStore

    Sighting = tuple[Summary | Problem, list[str]]

HERE = "here"
# Up to this many files cost less to read than another worktree's cache may cost to fill.
_FEW = 20


def thread_at(repository: Repository, ref: str, revision: str) -> Thread:
    """The thread that REF means in a commit."""
    from gitthreads.branches.committed import read_threads, require_commit, thread_files
    from gitthreads.store.lookup import match_ref
    from gitthreads.text import one_line

    files = list(thread_files(repository, [require_commit(repository, revision)]))
    exact = [(path, blob) for path, blob in files if ref in (path, paths.id_of(path))]
    read = {path: found for (path, _), found in read_threads(repository, exact or files).items()}
    titles = {
        path: "" if isinstance(found, FileError) else found.thread.title
        for path, found in read.items()
    }
    path = match_ref(ref, titles)
    if path is None:
        raise ThreadError(
            f"no thread matches {one_line(ref, 80)!r} at {revision}",
            hint="run `gitthreads list --all --everywhere`",
        )
    if isinstance(found := read[path], FileError):
        found.path = f"{revision}:{path}"
        raise found
    return found.thread


def list_everywhere(
    store: ThreadStore, status: str = "active", **filters: Any
) -> tuple[Listing, list[list[str]]]:
    """The threads here, in other worktrees and on unmerged branches, and where each is.

    A place is `here`, `worktree ROOT` or `branch NAME`. A thread that is here is given as it is
    here, and any other in its most recent version.
    """
    from gitthreads.model import Problem
    from gitthreads.store.listing import Filter, Listing
    from gitthreads.times import instant

    wanted = Filter(status, **filters)
    local = store.list("all")
    problems = list(local.problems)
    threads = {_name(thread): thread for thread in local}
    places = {name: {HERE: None} for name in threads}

    def recency(thread: Summary) -> tuple[float, int]:
        return instant(thread.last_activity), thread.entry_count

    repository = store.repository
    for found, where in (*_in_worktrees(repository), *_on_branches(repository, local)):
        if isinstance(found, Problem):
            found.path = f"{found.path} ({where[0]})"
            found.hint = "mend it there"
            problems.append(found)
            continue
        name = _name(found)
        places.setdefault(name, {}).update(dict.fromkeys(where))
        if HERE not in places[name]:
            threads[name] = max(threads.get(name, found), found, key=recency)
    shown = sorted(
        filter(wanted.matches, threads.values()), key=lambda one: (-recency(one)[0], one.path)
    )
    listing = Listing(shown, problems, len(threads) - len(shown))
    return listing, [list(places[_name(thread)]) for thread in shown]


def only_in_other_worktrees(repository: Repository) -> list[tuple[str, str]]:
    """The id of each active thread that this worktree lacks, and the root of one that has it."""
    others = other_worktrees(repository)
    if not others:
        return []
    from gitthreads.store.scan import thread_paths
    from gitthreads.store.sparse import hidden_threads

    here = {*thread_paths(repository), *hidden_threads(repository)}
    found: dict[str, str] = {}
    for other in others:
        if missing := set(thread_paths(other)) - here - found.keys():
            found |= dict.fromkeys(_active_among(other, missing), other.root)
    return [(paths.id_of(path), root) for path, root in sorted(found.items())]


def _active_among(worktree: Repository, candidates: set[str]) -> list[str]:
    if len(candidates) > _FEW:
        from gitthreads.store.cache.catalog import read_views

        return list(candidates & read_views(worktree, "active")["active"].keys())
    from gitthreads.store.cache.views import facts_of

    return [path for path in candidates if "active" in facts_of(worktree, path)[0]]


def _name(thread: Summary) -> tuple[str, str, str | None]:
    """Two branches may have given one id to different threads, and both are listed."""
    return thread.path, thread.title, thread.created


def _in_worktrees(repository: Repository) -> Iterator[Sighting]:
    from gitthreads.store.cache.catalog import read_views
    from gitthreads.store.cache.views import problems_in, summaries

    for other in other_worktrees(repository):
        views = read_views(other, "active", "resolved")
        where = [f"worktree {other.root}"]
        yield from ((thread, where) for thread in summaries(views["active"], views["resolved"]))
        yield from ((problem, where) for problem in problems_in(views["problems"]))


def _on_branches(repository: Repository, local: Listing) -> Iterator[Sighting]:
    from gitthreads.branches.committed import read_threads, thread_files
    from gitthreads.git.objects import tips
    from gitthreads.model import Problem, Summary

    head = resolve_commit(repository, "HEAD")
    unmerged = [f"--no-merged={head}"] if head else []
    branches: dict[str, list[str]] = {}
    for ref, commit in tips(repository, *unmerged, "refs/heads", "refs/remotes").items():
        branches.setdefault(commit, []).append(f"branch {short_ref(ref)}")
    if not branches:
        return
    files = thread_files(repository, [*branches, *([head] if head else [])])
    here = {thread.path: thread for thread in local}
    known = {file for file, commits in files.items() if file[0] in here and head in commits}
    read = read_threads(repository, files.keys() - known)
    for file, commits in files.items():
        where = [name for commit in commits for name in branches.get(commit, ())]
        if not where:
            continue
        if file in known:
            yield here[file[0]], where
        elif isinstance(found := read[file], FileError):
            yield Problem(file[0], found.line, found.message, found.hint), where
        else:
            fields = {name: getattr(found.thread, name) for name in SUMMARY_FIELDS}
            yield Summary(**fields), where
