"""Reading many trees and blobs with one git process."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import product

from gitthreads.git.process import ask
from gitthreads.git.repository import Repository

_FOLDER_MODE, _FILE_MODE_PREFIX = b"40000", b"100"
# Bounds the memory that a thousand large trees would take.
_TREES_AT_ONCE = 200


def tips(repository: Repository, *selection: str) -> dict[str, str]:
    """The object that each ref names. `selection` is for `git for-each-ref`."""
    form = "--format=%(objectname) %(refname) %(symref)"
    listing = ask(repository, "for-each-ref", form, *selection).checked().text
    rows = (line.split(" ") for line in listing.split("\n") if line)
    return {ref: target for target, ref, alias_of in rows if not alias_of}


def read_objects(repository: Repository, names: Iterable[str]) -> dict[str, bytes]:
    """The content of each of these objects that exists."""
    wanted = list(dict.fromkeys(names))
    return split_batch(_batch(repository, "--batch", wanted), wanted)


def split_batch(output: bytes, wanted: list[str]) -> dict[str, bytes]:
    """The objects in what `git cat-file --batch` printed for these names."""
    contents, at = {}, 0
    for name in wanted:
        start = output.index(b"\n", at) + 1
        size = output[at : start - 1].rpartition(b" ")[2]
        at = start
        if size.isdigit():
            contents[name] = output[start : start + int(size)]
            at += int(size) + 1
    return contents


def folder_trees(
    repository: Repository, commits: Iterable[str], *folders: str
) -> dict[str, dict[str, str]]:
    """For each folder, its tree in each of these commits that has one."""
    trees: dict[str, dict[str, str]] = {folder: {} for folder in folders}
    wanted = list(product(trees, dict.fromkeys(commits)))
    names = [f"{commit}:{folder}" for folder, commit in wanted]
    lines = os.fsdecode(_batch(repository, "--batch-check", names)).split("\n")
    for (folder, commit), row in zip(wanted, (line.split(" ") for line in lines), strict=False):
        if row[1:2] == ["tree"]:
            trees[folder][commit] = row[0]
    return trees


def raw_trees(repository: Repository, trees: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    wanted = list(dict.fromkeys(trees))
    for start in range(0, len(wanted), _TREES_AT_ONCE):
        yield from read_objects(repository, wanted[start : start + _TREES_AT_ONCE]).items()


def tree_files(repository: Repository, trees: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each tree, the blob of each regular file at any depth, by its path in that tree."""
    files: dict[str, dict[str, str]] = {}
    folders = []
    for tree, data in raw_trees(repository, trees):
        inside = files[tree] = {}
        record = rb"(?s)([0-7]+) ([^\0]+)\0(.{%d})" % (len(tree) // 2)
        for mode, name, target in re.findall(record, data):
            if mode.startswith(_FILE_MODE_PREFIX):
                inside[os.fsdecode(name)] = target.hex()
            elif mode == _FOLDER_MODE:
                folders.append((tree, os.fsdecode(name), target.hex()))
    deeper = tree_files(repository, (inner for _, _, inner in folders)) if folders else {}
    for tree, name, inner in folders:
        files[tree] |= {f"{name}/{path}": blob for path, blob in deeper.get(inner, {}).items()}
    return files


def _batch(repository: Repository, mode: str, names: list[str]) -> bytes:
    if not names:
        return b""
    stdin = os.fsencode("\n".join(names) + "\n")
    return ask(repository, "cat-file", "--buffer", mode, stdin=stdin).checked().output
