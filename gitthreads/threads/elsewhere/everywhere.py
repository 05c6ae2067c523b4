"""`list --everywhere`: the threads here, in other worktrees and on unmerged branches."""

from collections.abc import Iterable, Iterator

from gitthreads.errors import FileError
from gitthreads.git.objects import tips
from gitthreads.git.refs import other_worktrees, resolve_commit, short_ref
from gitthreads.git.repository import Repository
from gitthreads.index.index import Index
from gitthreads.index.summaries import (
    problems as problems_in,
    summaries,
    summary_fields,
    summary_from,
)
from gitthreads.knowledge.standing import as_it_stands
from gitthreads.model import Problem, Summary, problem_of
from gitthreads.sources import threads as source
from gitthreads.threads.elsewhere.committed import read_versions, thread_versions
from gitthreads.threads.listing import Filter, Listing, list_threads, thread_key
from gitthreads.threads.store import ThreadStore
from gitthreads.times import instant

# A version of a thread, or why it cannot be read, and the places that have it.
Sighting = tuple[Summary | Problem, list[str]]
HERE = "here"


def list_anywhere(
    store: ThreadStore,
    status: str = "active",
    *,
    tags: Iterable[str] = (),
    ref: str | None = None,
    owner: str | None = None,
    stale: int | None = None,
    everywhere: bool = False,
) -> Listing:
    """Summaries, most recently active first. `status` may also be "active" or "all".

    Your private and personal threads are among them. `everywhere` adds the threads of other
    worktrees and unmerged branches.
    """
    if not everywhere:
        return list_threads(store, status, tags=tags, ref=ref, owner=owner, stale=stale, yours=True)
    wanted = Filter(status, tags=tags, ref=ref, owner=owner, stale=stale)
    return _with_other_places(store.repository, list_threads(store, "all", yours=True), wanted)


def _with_other_places(repository: Repository, local: Listing, wanted: Filter) -> Listing:
    """A thread in `local` is given as it is here, and any other in its most recent version."""
    problems = list(local.problems)
    threads = {thread_key(thread): thread for thread in local}
    places = {key: {HERE: None} for key in threads}
    for found, where in (*_in_worktrees(repository), *_on_branches(repository, local)):
        if isinstance(found, Problem):
            problems.append(
                Problem(f"{found.path} ({where[0]})", found.line, found.cause, "fix it there")
            )
            continue
        key = thread_key(found)
        places.setdefault(key, {}).update(dict.fromkeys(where))
        if HERE not in places[key]:
            threads[key] = max(threads.get(key, found), found, key=_recency)
    shown = sorted(
        filter(wanted.matches, threads.values()), key=lambda one: (-_recency(one)[0], one.path)
    )
    return Listing(shown, problems, len(threads) - len(shown), places)


def _recency(thread: Summary) -> tuple[float, int]:
    return instant(thread.last_activity), thread.entry_count


def _in_worktrees(repository: Repository) -> Iterator[Sighting]:
    for other in other_worktrees(repository):
        index = Index(other, source)
        where = [f"worktree {other.root}"]
        yield from ((thread, where) for thread in summaries(index, source))
        yield from ((problem, where) for problem in problems_in(index))


def _on_branches(repository: Repository, local: Listing) -> Iterator[Sighting]:
    head = resolve_commit(repository, "HEAD")
    unmerged = [f"--no-merged={head}"] if head else []
    branches: dict[str, list[str]] = {}
    for ref, commit in tips(repository, *unmerged, "refs/heads", "refs/remotes").items():
        branches.setdefault(commit, []).append(f"branch {short_ref(ref)}")
    if not branches:
        return
    files = thread_versions(repository, [*branches, *([head] if head else [])])
    here = {thread.path: thread for thread in local}
    known = {file for file, commits in files.items() if file[0][0] in here and head in commits}
    read = read_versions(repository, files.keys() - known)
    for file, commits in files.items():
        where = [name for commit in commits for name in branches.get(commit, ())]
        if not where:
            continue
        if file in known:
            yield here[file[0][0]], where
        elif isinstance(found := read[file], FileError):
            yield problem_of(found, file[0][0]), where
        else:
            yield summary_from(summary_fields(as_it_stands(found.thread))), where
            for error in found.skipped:
                yield problem_of(error), where
