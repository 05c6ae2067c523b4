"""What differs between two states of a repository, and the commits between them."""

import re
from collections.abc import Iterator, Sequence

from gitthreads.git.process import ask, literal
from gitthreads.git.repository import Repository

# Stands for a blob id where the content is in the work tree.
IN_WORK_TREE = "work tree"
_DIFF = ("--raw", "-z", "--no-renames", "--no-abbrev", "--no-relative", "--ignore-submodules")


def changed_blobs(
    repository: Repository, old: str | None, new: str, under: Sequence[str]
) -> dict[str, tuple[str | None, str | None]]:
    """Each path that differs, with its blob before and after; None where there is no such file.

    `new` is a commit, `--cached` for what is staged, or IN_WORK_TREE. `old` is None for nothing.
    """
    pathspecs = ["--", *map(literal, under)]
    before = old or ask(repository, "hash-object", "-t", "tree", "--stdin").checked().text
    states = [before] if new == IN_WORK_TREE else [before, new]
    fields = ask(repository, "diff", *_DIFF, *states, *pathspecs).checked().fields
    changes: dict[str, tuple[str | None, str | None]] = {}
    for metadata, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_blob, new_blob, _ = metadata[1:].split()
        after = new_blob if new_mode.startswith("100") else None
        changes[path] = (
            old_blob if old_mode.startswith("100") else None,
            IN_WORK_TREE if new == IN_WORK_TREE else after,
        )
    if new == IN_WORK_TREE:
        untracked = ask(repository, "ls-files", "-z", "--others", "--exclude-standard", *pathspecs)
        changes = dict.fromkeys(untracked.checked().fields, (None, IN_WORK_TREE)) | changes
    return changes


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
