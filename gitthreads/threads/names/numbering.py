"""The number of the next KT thread: past those in every worktree and at the tip of every ref."""

import os
import re

from gitthreads.git.objects import folder_trees, raw_trees, tips
from gitthreads.git.refs import other_worktrees
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.status import sparse_paths
from gitthreads.index.memos import read_memo, write_memo
from gitthreads.store import paths
from gitthreads.store.scan import thread_paths

# A name follows its folder, or in a tree object its mode, and ends with a NUL.
_NUMBER = re.compile(rb"[ /][Kk][Tt]-([0-9]{1,18})\.(?i:json)\0")
_SUBFOLDER = rb"(?s)40000 [^\0]+\0(.{%d})"


def next_kt_number(repository: Repository) -> int:
    """Called with the write lock held."""
    known = sparse_paths(repository, paths.KT_FOLDER)
    if repository.start:  # a package's threads are listed with the root's
        known += filter(paths.is_kt, thread_paths(repository))
    for worktree in (repository, *other_worktrees(repository)):
        known += thread_paths(worktree, paths.KT_FOLDER)
    # One search, since there may be ten thousand of them.
    numbers = _NUMBER.findall(os.fsencode("\0".join([*known, ""])))
    return max([_highest_on_refs(repository), *map(int, numbers)]) + 1


def _highest_on_refs(repository: Repository) -> int:
    """A commit never changes, so each tip is read once and remembered."""
    remembered: dict[str, int] = read_memo(repository, "kt-numbers") or {}
    current = set(tips(repository).values())
    highest = {tip: remembered.get(tip, 0) for tip in current}
    if unread := current - remembered.keys():
        trees = folder_trees(repository, unread, paths.KT_FOLDER)[paths.KT_FOLDER]
        in_tree = _highest_in(repository, set(trees.values()))
        highest |= {tip: in_tree.get(tree, 0) for tip, tree in trees.items()}
        write_memo(repository, "kt-numbers", None, highest)
    return max(highest.values(), default=0)


def _highest_in(repository: Repository, trees: set[str]) -> dict[str, int]:
    highest, subfolders = {}, {}
    for tree, data in raw_trees(repository, trees):
        highest[tree] = max(map(int, _NUMBER.findall(data)), default=0)
        subfolders[tree] = [
            found.hex() for found in re.findall(_SUBFOLDER % (len(tree) // 2), data)
        ]
    if inner := {folder for folders in subfolders.values() for folder in folders}:
        deeper = _highest_in(repository, inner)
        for tree, folders in subfolders.items():
            highest[tree] = max([highest[tree], *(deeper.get(folder, 0) for folder in folders)])
    return highest
