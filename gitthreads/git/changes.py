"""What changed: between two states of a repository, and commit by commit."""

import os
import re
from collections.abc import Iterator, Sequence

from gitthreads.errors import GitError
from gitthreads.git.objects import read_objects
from gitthreads.git.process import ask, literal
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.status import sparse_paths

# Stands for a blob id where the content is in the work tree.
IN_WORK_TREE = "work tree"
_PLAIN = ("-z", "--no-renames", "--no-abbrev", "--no-relative", "--ignore-submodules")
_DIFF = ("--raw", *_PLAIN)
_BATCH_BYTES = 64 << 20  # roughly how much content is held in memory at once


def changed_blobs(
    repository: Repository, old: str | None, new: str, under: Sequence[str]
) -> dict[str, tuple[str | None, str | None]]:
    """Each path that differs, with its blob before and after; None where there is no such file.

    `new` is a commit, `--cached` for what is staged, or IN_WORK_TREE. `old` is None for nothing.
    """
    pathspecs = ["--", *map(literal, under)]
    before = old or ask(repository, "hash-object", "-t", "tree", "--stdin").checked().text
    states = [before, new]
    if new == IN_WORK_TREE:
        # After 10,000 staged moves git takes 2.5 s to compare the work tree, and 0.1 s the index.
        is_all_staged = not ask(repository, "diff", *_DIFF, *pathspecs).checked().output
        states = [before, "--cached"] if is_all_staged else [before]
    fields = ask(repository, "diff", *_DIFF, *states, *pathspecs).checked().fields
    changes: dict[str, tuple[str | None, str | None]] = {}
    unseen = set(sparse_paths(repository, *under)) if fields and new == IN_WORK_TREE else ()
    edited = _edited(repository, before, *pathspecs) if fields and states == [before] else None
    for metadata, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, change = metadata[1:].split()
        if change == "M" and edited is not None and path not in edited:
            continue
        after = new_blob if new_mode.startswith("100") else None
        changes[path] = (
            old_blob if old_mode.startswith("100") else None,
            IN_WORK_TREE if new == IN_WORK_TREE and path not in unseen else after,
        )
    if new == IN_WORK_TREE:
        untracked = ask(repository, "ls-files", "-z", "--others", "--exclude-standard", *pathspecs)
        changes = dict.fromkeys(untracked.checked().fields, (None, IN_WORK_TREE)) | changes
    return changes


def _edited(repository: Repository, *compared: str) -> set[str]:
    """The files of the work tree whose content differs, and not only their time."""
    counts = ask(repository, "diff", "--numstat", "--diff-filter=M", *_PLAIN, *compared)
    return {record.split("\t", 2)[2] for record in counts.checked().fields}


def commits_with_trailer(
    repository: Repository, key: str, *revisions: str
) -> list[tuple[str, str]]:
    """Each commit in the range that gives the trailer a value, with that value; oldest first.

    It may be on any line, since a squash indents a message or puts others after it.
    """
    options = ("--reverse", "--no-show-signature", "-z", "-i", "-F", "--format=%H %B")
    log = ask(repository, "log", *options, f"--grep={key}:", *revisions, "--")
    line = re.compile(rf"(?im)^[ \t]*(?:[*-] )?{re.escape(key)}:[ \t]*(\S.*)")
    records = (record.partition(" ") for record in log.checked().fields)
    found = ((commit, line.findall(message)) for commit, _, message in records)
    return [(commit, " ".join(map(str.strip, values))) for commit, values in found if values]


def commits_touching(repository: Repository, path: str, *revisions: str) -> list[str]:
    """The commits in the range that changed `path`, newest first."""
    return ask(repository, "rev-list", *revisions, "--", literal(path)).checked().text.split()


def file_edits(
    repository: Repository, folder: str
) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
    """The (path, blob) before and after each edit or move, on any ref; newest first."""
    options = ("--all", "--topo-order", "--no-show-signature", "--format=", "--diff-filter=MR")
    log = ask(repository, "log", *options, *_DIFF, "--find-renames", "--", literal(folder))
    fields = iter(log.checked().fields)
    for metadata in fields:
        _, _, old_blob, new_blob, change = metadata.split()
        old_path = next(fields)
        yield (old_path, old_blob), (old_path if change == "M" else next(fields), new_blob)


def first_parent_versions(repository: Repository, path: str) -> Iterator[tuple[str, str, bytes]]:
    """Each commit that changed a work-tree file, oldest first, with its date and the bytes."""
    log = first_parent_changes(repository, path, follow=True)
    changes = [(commit, date, blob) for commit, date, new in log for blob in new.values() if blob]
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
    repository: Repository, *under: str, follow: bool = False
) -> list[tuple[str, str, dict[str, str | None]]]:
    """Each commit that changed these paths, oldest first, with its date and each new blob."""
    options = ("--first-parent", "--diff-merges=first-parent", "--root", "--raw")
    renames = "--follow" if follow else "--no-renames"
    plain = ("-z", "--no-abbrev", "--no-show-signature", "--no-color", "--format=%H %cs")
    log = ("-c", "log.follow=false", "log", *options, renames, *plain, "--ignore-missing", "HEAD")
    commits: list[tuple[str, str, dict[str, str | None]]] = []
    fields = iter(ask(repository, *log, "--", *map(literal, under)).checked().fields)
    for field in fields:
        words = field.split()
        if words[0].startswith(":"):
            if words[4][0] in "RC":
                next(fields)  # the old name
            commits[-1][2][next(fields)] = words[3] if words[3].strip("0") else None
        else:
            commits.append((words[0], words[1], {}))
    return commits[::-1]
