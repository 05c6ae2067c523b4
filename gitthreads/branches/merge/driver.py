"""The merge driver, which git runs for a file that both sides changed."""

import os
from collections.abc import Callable

from gitthreads.branches.identity import is_edit, is_same
from gitthreads.branches.merge.by_file_type import merge
from gitthreads.branches.merge.text import Merged, TextMerge
from gitthreads.branches.redact.past_redactions import redacted_again
from gitthreads.errors import UsageError
from gitthreads.git.objects import tips
from gitthreads.git.refs import resolve_commit
from gitthreads.git.repository import Repository
from gitthreads.index.database import forget
from gitthreads.model import Thread
from gitthreads.secrets import REDACTED
from gitthreads.store import paths
from gitthreads.store.fragments.applying import parse_file
from gitthreads.system.files import file_errors, read_file
from gitthreads.threads.elsewhere.committed import readable_threads, thread_files

_NO_SIZE_LIMIT = 1 << 40
_LONGEST_MARKER = 1000


def drive(
    base: str,
    ours: str,
    theirs: str,
    path: str,
    marker_size: int = 7,
    notify: Callable[[str], None] = lambda _: None,
) -> str | None:
    """Merge three files over `ours`. Return why it holds conflict markers, if it does."""
    marker_size = min(max(marker_size, 1), _LONGEST_MARKER)
    versions = []
    for location in (base, ours, theirs):
        data = b"" if location == os.devnull else read_file(location, _NO_SIZE_LIMIT)
        if data is None:
            raise UsageError(f"no such file: {location}", hint="git calls this during a merge")
        versions.append(data)
    try:
        merged = _merge(versions, path, marker_size, os.path.dirname(ours))
    except Exception as error:
        # git adds no markers when a driver fails: ours would look merged, and theirs be lost.
        cause = f"gitthreads could not merge it ({error!r})"
        merged = TextMerge(versions, marker_size).conflict(cause)
    with file_errors("write", ours), open(ours, "wb") as file:
        file.write(merged.data)
    for remark in merged.remarks:
        notify(remark)
    return merged.conflict


def _merge(versions: list[bytes], path: str, marker_size: int, folder: str) -> Merged:
    base, ours, theirs = versions
    try:
        repository = Repository.discover(folder)
    except UsageError:
        return merge(base, ours, theirs, path, marker_size=marker_size)
    is_thread = paths.is_thread_path(path)
    if len({data.count(REDACTED.encode()) for data in versions}) > 1:
        forget(repository)
    if is_thread and resolve_commit(repository, "HEAD"):
        stages = redacted_again(repository, path, versions, _heads())
        base, ours, theirs = (data or b"" for data in stages)
    return merge(
        base,
        ours,
        theirs,
        path,
        marker_size=marker_size,
        is_edit=lambda before, after: (
            is_edit(repository, before, after) and not _was_renamed(repository, before)
        ),
        parse=(lambda data: parse_file(path, data)) if is_thread else None,
    )


def _heads() -> list[str]:
    """git names the commits that it is merging in GITHEAD_<hash> environment variables."""
    named = (name for name in os.environ if name.startswith("GITHEAD_"))
    return ["HEAD", *(name.removeprefix("GITHEAD_") for name in named)]


def _was_renamed(repository: Repository, thread: Thread) -> bool:
    """Whether some branch has given the thread another id, and its old one to a look-alike."""
    files = thread_files(repository, [*_heads(), *tips(repository).values()])
    folder = paths.folder_of(thread.path)
    others = [file for file in files if file[0] != thread.path and file[0].startswith(folder)]
    return any(is_same(thread, other.thread) for other in readable_threads(repository, others))
