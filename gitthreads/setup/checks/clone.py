"""Checks on what git does with our files in this clone."""

import os
from collections.abc import Iterator

from gitthreads.config.agent import author_name
from gitthreads.config.git_config import GitConfig
from gitthreads.config.keys import PERSONAL_KEYS, TEAM_KEYS
from gitthreads.errors import UsageError
from gitthreads.git.clone import attribute_of, get_config
from gitthreads.git.repository import Repository, confined
from gitthreads.git.work_tree.status import changed_paths, ignoring_rule
from gitthreads.setup.checks.finding import Finding, from_error
from gitthreads.setup.checks.snapshot import Snapshot
from gitthreads.setup.ignore_rules import ignored_by, unignore
from gitthreads.setup.merge_driver import ATTRIBUTES, install_driver, missing_attributes
from gitthreads.store import paths
from gitthreads.store.fragments.folder import is_on
from gitthreads.store.merge_registration import DRIVER_KEY
from gitthreads.store.packages import every_folder
from gitthreads.store.settings import Settings, team_mistakes
from gitthreads.store.sparse import checkout_hint, hidden_threads
from gitthreads.text import one_line, plural, shell_word

_RUN_INIT = "run `gitthreads init`"


def ignored(snapshot: Snapshot) -> Iterator[Finding]:
    repository = snapshot.repository
    used = {paths.folder_of(path) for path in snapshot.files}
    ignored_folders = set()
    for folder in paths.FOLDERS:
        # Until there is a thread, the first would go to the markdown folder.
        matters = folder in (used or {paths.SILVER_FOLDER})
        exists = os.path.isdir(repository.path(folder))
        if (matters or exists) and (rule := ignored_by(repository, folder)):
            source, line, pattern = rule
            ignored_folders.add(folder)
            cause = f"`{pattern}` keeps {folder} out of git, so its threads are never committed"
            fix = snapshot.locked(_stop_ignoring, folder)
            level = "error" if folder in used else "warning"
            yield Finding("ignored", level, cause, _RUN_INIT, source, line, fix)
    states = changed_paths(repository, *paths.FOLDERS, ignored=True)
    ignored_files = [
        path
        for path in snapshot.files
        if states.get(path) == "!!" and paths.folder_of(path) not in ignored_folders
    ]
    if snapshot.has_ledger and not os.path.isabs(snapshot.ledger):
        states = changed_paths(repository, snapshot.ledger, ignored=True)
        ignored_files += [snapshot.ledger] if "!!" in states.values() else []
    for path in ignored_files:
        if rule := ignoring_rule(repository, path):
            cause = f"`{rule[2]}` keeps {path} out of git"
            hint = f"change that rule, or run `git add --force {shell_word(path)}`"
            yield Finding("ignored", "error", cause, hint, rule[0], rule[1])


def sparse(snapshot: Snapshot) -> Iterator[Finding]:
    if hidden := hidden_threads(snapshot.repository):
        cause = f"the sparse checkout leaves out {plural(len(hidden), 'thread')}"
        yield Finding("sparse", "error", cause, checkout_hint(hidden))


def uncommitted(snapshot: Snapshot) -> Iterator[Finding]:
    changed = changed_paths(snapshot.repository, *every_folder(snapshot.repository))
    if count := sum(map(paths.is_thread_path, changed)):
        cause = f"uncommitted changes in {plural(count, 'thread')}: no other clone has them"
        yield Finding("uncommitted", "warning", cause, "run `gitthreads commit`")
    if changed_paths(snapshot.repository, ATTRIBUTES).get(ATTRIBUTES) == "??":
        cause = "is not committed, so other clones do not use the merge driver"
        hint = f"run `git add {ATTRIBUTES}`, and commit it"
        yield Finding("uncommitted", "warning", cause, hint, ATTRIBUTES)


def driver(snapshot: Snapshot) -> Iterator[Finding]:
    repository = snapshot.repository
    level = "error" if snapshot.in_use else "warning"
    fix = snapshot.locked(install_driver)
    missing = missing_attributes(repository)  # first, since it raises if git cannot answer
    command = get_config(repository, DRIVER_KEY)
    if command is None and is_on(repository):
        return  # fragments merge in plain git
    if command is None and Settings(repository).get("mergeDriver"):
        cause = "this clone has no merge driver until its first write"
        yield Finding("driver", "warning", cause, f"to set it now, {_RUN_INIT}", fix=fix)
        return
    if command is None:
        cause = "this clone has no merge driver, so two appends to a thread will conflict"
        yield Finding("driver", level, cause, _RUN_INIT, fix=fix)
    elif "merge-driver" not in command:
        cause = f"{DRIVER_KEY} does not call gitthreads: {one_line(command, 80)}"
        hint = f"run `git config --unset {DRIVER_KEY}`, then `gitthreads init`"
        yield Finding("driver", "error", cause, hint)
    if missing:
        cause = "does not send threads and the ledger to the merge driver"
        yield Finding("driver", level, cause, _RUN_INIT, ATTRIBUTES, fix=fix)
        return
    # Check one file in each folder.
    for path in {paths.folder_of(path): path for path in snapshot.files}.values():
        merger = attribute_of(repository, path, "merge")
        if merger != "gitthreads":
            cause = f"another attribute sets its merge to `{merger}`, so the driver is not called"
            hint = "remove that line from .gitattributes or .git/info/attributes"
            yield Finding("driver", "warning", cause, hint, path)


def settings(snapshot: Snapshot) -> Iterator[Finding]:
    values = GitConfig(snapshot.repository)
    keys = sorted(TEAM_KEYS | PERSONAL_KEYS)
    for mistake in team_mistakes(snapshot.repository):
        yield from_error("settings", mistake)
    for key in keys:
        try:
            values.get(key)
        except UsageError as error:
            yield from_error("settings", error)
    if author_name(snapshot.repository, values) == "unknown":
        cause = "git has no user.name, so entries are written by `unknown`"
        yield Finding("settings", "warning", cause, "run `git config user.name NAME`")
    for name in values.unknown_keys():
        cause = f"{name} is not a setting; there are {', '.join(keys)}"
        yield Finding("settings", "warning", cause, f"run `git config --unset {shell_word(name)}`")


def _stop_ignoring(repository: Repository, folder: str) -> None:
    os.makedirs(confined(repository, folder), exist_ok=True)
    unignore(repository, folder)
