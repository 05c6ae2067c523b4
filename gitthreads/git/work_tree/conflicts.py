"""git's index during a merge: the versions of conflicted files, and marking them resolved."""

import os
from collections.abc import Iterable, Mapping, Sequence

from gitthreads.git.objects import read_objects
from gitthreads.git.process import ask, literal, run
from gitthreads.git.refs import operation_in_progress, resolve_commit
from gitthreads.git.repository import Repository

# The common ancestor, ours and theirs, each None where that version has no such file.
Stages = Sequence[bytes | None]


def unmerged(repository: Repository, *under: str) -> dict[str, Stages]:
    """Each conflicted path with its stages. A symbolic link has none."""
    records = ask(repository, "ls-files", "-uz", "--", *map(literal, under)).checked().fields
    blobs: dict[str, list[str]] = {}
    links = set()
    for record in records:
        metadata, _, path = record.partition("\t")
        mode, blob, stage = metadata.split()
        blobs.setdefault(path, ["", "", ""])[int(stage) - 1] = blob
        if not mode.startswith("100"):
            links.add(path)
    return read_stages(repository, blobs | dict.fromkeys(links, ("", "", "")))


def read_stages(
    repository: Repository, blobs: Mapping[str, Sequence[str | None]]
) -> dict[str, Stages]:
    """The content of each path's three blobs."""
    contents = read_objects(repository, (blob for row in blobs.values() for blob in row if blob))
    return {path: [contents.get(blob or "") for blob in row] for path, row in blobs.items()}


def merge_bases(repository: Repository, *commits: str) -> list[str]:
    result = ask(repository, "merge-base", "--all", *commits)
    return [] if result.status == 1 else result.checked().text.split()


def merging_heads(repository: Repository) -> list[str]:
    """The parents of the next commit."""
    found = (resolve_commit(repository, name) for name in ("HEAD", "MERGE_HEAD"))
    return [commit for commit in found if commit]


def merge_in_progress(repository: Repository) -> tuple[list[str], str] | None:
    """The common ancestors and the commit that git is merging into HEAD, if git records them."""
    if operation_in_progress(repository) is None:
        return None
    if theirs := resolve_commit(repository, "MERGE_HEAD"):
        return merge_bases(repository, "HEAD", theirs), theirs
    for name in ("CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"):
        if commit := resolve_commit(repository, name):
            parents = ask(repository, "rev-parse", f"{commit}^@").checked().text.split()
            if len(parents) != 1:
                return None
            return ([commit], parents[0]) if name == "REVERT_HEAD" else (parents, commit)
    return None


def stage(repository: Repository, paths: Iterable[str]) -> None:
    """Stage these files as they are in the work tree, or their removal."""
    if listed := b"".join(os.fsencode(path) + b"\0" for path in paths):
        run(
            repository, "update_index", "--add", "--remove", "-z", "--stdin", stdin=listed
        ).checked()


def mark_conflicted(repository: Repository, files: Mapping[str, Stages]) -> None:
    """Give each path these stages, so that git commits nothing until it is resolved."""
    for path, stages in files.items():
        records = []
        for number, data in enumerate(stages, 1):
            if data is not None:
                blob = run(repository, "hash_object", "-w", "--stdin", stdin=data).checked().text
                records.append(f"100644 {blob} {number}\t{path}\0")
        listed = os.fsencode("".join([f"0 {'0' * len(blob)}\t{path}\0", *records]))
        run(repository, "update_index", "-z", "--index-info", stdin=listed).checked()
