"""Turning fragments on and off for a repository."""

from gitthreads.git.repository import Repository, confined
from gitthreads.setup.ignore_rules import unignore_folder
from gitthreads.store.atomic_write import write_file
from gitthreads.store.fragments import folder
from gitthreads.store.fragments.storage import remove_fragment

_README = b"""\
# Fragments

While this file exists, gitthreads writes each change to a thread or to the ledger as a new file in
this folder, so that pull requests do not conflict. Commit them, and do not edit them.

`gitthreads fold`, run on the default branch, moves them into their files.
"""


def turn_on(repository: Repository) -> list[str]:
    changes = []
    if not folder.is_on(repository):
        write_file(confined(repository, folder.SWITCH), _README, folder.SWITCH)
        changes.append(f"{folder.SWITCH}: created; commit it, and every clone writes fragments")
    return changes + unignore_folder(repository, folder.FOLDER, ["*.txt", "README.md"])


def turn_off(repository: Repository) -> list[str]:
    if not folder.is_on(repository):
        return []
    remove_fragment(repository, folder.SWITCH)
    waiting = "; those that are left still count until a fold" * bool(folder.listing(repository))
    return [f"{folder.SWITCH}: removed, which turns fragments off{waiting}"]
