"""`init` and `init --undo`."""

import os
from dataclasses import dataclass, field

from gitthreads.errors import UsageError
from gitthreads.git.clone import get_config, set_config, unset_config
from gitthreads.git.repository import Repository, confined
from gitthreads.index.database import forget
from gitthreads.index.time_limit import Progress
from gitthreads.recall.meaning.installed import ModelError
from gitthreads.setup.first_look import first_look
from gitthreads.setup.formatters import unchecked_formatters
from gitthreads.setup.ignore_rules import add_exceptions, unignore, unignore_folder
from gitthreads.setup.meaning import embed_all, turn_off, turn_on
from gitthreads.setup.merge_driver import install_driver, remove_driver
from gitthreads.sources.found import Found
from gitthreads.store import paths
from gitthreads.store.atomic_write import write_file
from gitthreads.store.fragments.folder import FOLDER, SWITCH, is_on, listing
from gitthreads.store.fragments.storage import remove_fragment
from gitthreads.store.ledger_location import ledger_path
from gitthreads.store.settings import Settings
from gitthreads.system.files import file_errors
from gitthreads.system.lock import WriteLock
from gitthreads.threads.store import ThreadStore
from gitthreads.threads.write.writer import folder_in_use

_AUTO_COMMIT = "gitthreads.autoCommit"
_FRAGMENTS_README = b"""\
# Fragments

While this file exists, gitthreads writes each change to a thread or to the ledger as a new file in
this folder, so that pull requests do not conflict. Commit them, and do not edit them.

`gitthreads fold`, run on the default branch, moves them into their files.
"""


@dataclass(frozen=True)
class InitResult:
    """`changes` has a sentence for each thing that was changed, and `advice` for what was left."""

    changes: list[str]
    advice: list[str] = field(default_factory=list)
    found: list[Found] = field(default_factory=list)  # what the repository knew already
    question: str | None = None  # one that `recall` can answer from that

    def to_json(self) -> dict[str, object]:
        return {
            "changes": self.changes,
            "advice": self.advice,
            "found": [one.to_json() for one in self.found],
            "question": self.question,
        }


def initialise(
    repository: Repository,
    *,
    auto_commit: bool = False,
    undo: bool = False,
    fragments: bool = False,
    meaning: bool | str | os.PathLike[str] = False,
    progress: Progress | None = None,
    embedding_progress: Progress | None = None,
) -> InitResult:
    """`meaning` is True for the default model, or the folder of one."""
    if undo and auto_commit:
        raise UsageError(
            "--undo cannot be combined with --auto-commit", hint="use one or the other"
        )
    if undo and (fragments or meaning):
        changes = turn_off() if meaning else []
        if changes:
            forget(repository)  # with its vectors
        with WriteLock(repository.root):
            return InitResult(changes + (_turn_fragments_off(repository) if fragments else []))
    if undo:
        return InitResult(_undo(repository))
    advice = [f"{found.cause}; {found.hint}" for found in unchecked_formatters(repository)]
    changes = turn_on(None if isinstance(meaning, bool) else os.fspath(meaning)) if meaning else []
    changes += _set_up(repository, auto_commit, fragments)
    store = ThreadStore(repository)
    store.progress = progress
    look = first_look(store)
    try:
        changes += embed_all(store, embedding_progress)
    except ModelError as error:
        if meaning:
            raise
        advice.append(error.as_notice())
    return InitResult(changes, advice + look.gaps, look.found, look.question)


def _set_up(repository: Repository, auto_commit: bool, fragments: bool) -> list[str]:
    changes = []
    with WriteLock(repository.root):
        in_use = folder_in_use(repository, Settings(repository))
        for folder in paths.FOLDERS:
            if not os.path.isdir(location := confined(repository, folder)):
                if folder != in_use:
                    continue
                with file_errors("create", folder):
                    os.makedirs(location)
                changes.append(f"{folder}/: created")
            changes += unignore(repository, folder)
        ledger = ledger_path(repository)
        if not os.path.isabs(ledger) and os.path.isfile(repository.path(ledger)):
            changes += add_exceptions(repository, ledger, ledger, [])
        if fragments or is_on(repository):
            changes += _turn_fragments_on(repository)
        changes += install_driver(repository)
    if auto_commit and get_config(repository, _AUTO_COMMIT) != "true":
        set_config(repository, _AUTO_COMMIT, "true")
        changes.append(f"git config: {_AUTO_COMMIT} is on, so every write is committed")
    return changes


def _undo(repository: Repository) -> list[str]:
    """Threads stay, and so do the ignore exceptions that keep them in git."""
    with WriteLock(repository.root):
        changes = remove_driver(repository)
        if unset_config(repository, _AUTO_COMMIT):
            changes.append(f"git config: removed {_AUTO_COMMIT}")
        for folder in paths.FOLDERS:
            location = repository.path(folder)
            if (
                os.path.isdir(location)
                and not os.path.islink(location)
                and not os.listdir(location)
            ):
                os.removedirs(location)
                changes.append(f"{folder}/: removed, since it was empty")
    return changes


def _turn_fragments_on(repository: Repository) -> list[str]:
    changes = []
    if not is_on(repository):
        write_file(confined(repository, SWITCH), _FRAGMENTS_README, SWITCH)
        changes.append(f"{SWITCH}: created; commit it, and every clone writes fragments")
    return changes + unignore_folder(repository, FOLDER, ["*.txt", "README.md"])


def _turn_fragments_off(repository: Repository) -> list[str]:
    if not is_on(repository):
        return []
    remove_fragment(repository, SWITCH)
    waiting = "; those that are left still count until a fold" * bool(listing(repository))
    return [f"{SWITCH}: removed, which turns fragments off{waiting}"]
