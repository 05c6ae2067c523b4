"""The past versions of one file."""

import os
from collections.abc import Iterator

from gitthreads.errors import GitError
from gitthreads.git.objects import read_objects
from gitthreads.git.process import ask, literal, run
from gitthreads.git.refs import resolve_commit
from gitthreads.git.repository import Repository

_BATCH_BYTES = 64 << 20  # roughly how much content is held in memory at once


def first_parent_versions(repository: Repository, path: str) -> Iterator[tuple[str, str, bytes]]:
    """Each commit that changed a work-tree file, oldest first, with its date and the bytes."""
    if not resolve_commit(repository, "HEAD"):
        return
    options = ("--first-parent", "--diff-merges=first-parent", "--follow", "--root", "--raw")
    plain = ("--no-abbrev", "--no-show-signature", "--no-color", "--format=%H %cs")
    log = run(repository, "log", *options, *plain, "HEAD", "--", literal(path)).checked()
    changes = []
    commit = date = ""
    for line in log.text.split("\n"):
        if line.startswith(":"):
            if (blob := line.split()[3]).strip("0"):
                changes.append((commit, date, blob))
        elif line:
            commit, date = line.split()
    changes.reverse()
    size = os.path.getsize(repository.path(path)) if os.path.exists(repository.path(path)) else 0
    step = max(1, _BATCH_BYTES // max(size, 1 << 16))
    for first in range(0, len(changes), step):
        batch = changes[first : first + step]
        contents = read_objects(repository, (blob for _, _, blob in batch))
        for commit, date, blob in batch:
            if blob not in contents:
                raise GitError(f"its version in {commit[:7]} is not in this clone", path=path)
            yield commit, date, contents[blob]


def first_parent_changes(
    repository: Repository, *under: str
) -> list[tuple[str, str, dict[str, str | None]]]:
    """Each commit that changed these paths, oldest first, with its date and each new blob."""
    options = ("--first-parent", "--diff-merges=first-parent", "--root", "--raw", "--no-renames")
    plain = ("-z", "--no-abbrev", "--no-show-signature", "--no-color", "--format=%H %cs")
    log = ("-c", "log.follow=false", "log", *options, *plain, "--ignore-missing", "HEAD", "--")
    commits: list[tuple[str, str, dict[str, str | None]]] = []
    fields = iter(ask(repository, *log, *map(literal, under)).checked().fields)
    for field in fields:
        words = field.split()
        if words[0].startswith(":"):
            commits[-1][2][next(fields)] = words[3] if words[3].strip("0") else None
        else:
            commits.append((words[0], words[1], {}))
    return commits[::-1]
