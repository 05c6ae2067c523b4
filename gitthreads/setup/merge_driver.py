"""Telling git to merge threads and the ledger with gitthreads."""

import os

from gitthreads.config.git_config import GitConfig
from gitthreads.git.clone import get_config, set_config, unset_config
from gitthreads.git.process import ask, run
from gitthreads.git.repository import Repository, confined
from gitthreads.setup.config_lines import append_lines, read_lines, remove_lines
from gitthreads.store import paths
from gitthreads.store.ledger_location import ledger_path
from gitthreads.store.merge_registration import (
    ATTRIBUTE,
    DRIVER_COMMAND,
    DRIVER_KEY,
    remove_local_attributes,
)
from gitthreads.store.packages import every_folder
from gitthreads.threads.write import learnings

ATTRIBUTES = ".gitattributes"
_SWITCH = "gitthreads.mergeDriver"


def missing_attributes(repository: Repository) -> list[str]:
    """The lines that .gitattributes needs before git hands our files to the driver."""
    samples = {
        f"{paths.SILVER_FOLDER}/**/*.md": f"{paths.SILVER_FOLDER}/a.md",
        paths.index_path(paths.SILVER_FOLDER): paths.index_path(paths.SILVER_FOLDER),
        f"{paths.KT_FOLDER}/**/*.json": f"{paths.KT_FOLDER}/KT-001.json",
        **{_attribute_pattern(path): path for path in learnings.PATHS},
    }
    for folder in every_folder(repository)[len(paths.FOLDERS) :]:
        for end in (".json",) if folder.endswith(paths.KT_FOLDER) else (".md", ".json"):
            samples[f"{_attribute_pattern(folder)}/**/*{end}"] = f"{folder}/a{end}"
    ledger = ledger_path(repository)
    if not os.path.isabs(ledger):
        samples[_attribute_pattern(ledger)] = ledger
    fields = ask(repository, "check-attr", "-z", "merge", "--", *samples.values()).checked().fields
    drivers = dict(zip(fields[::3], fields[2::3], strict=True))
    present = read_lines(confined(repository, ATTRIBUTES))
    wanted = (f"{name} {ATTRIBUTE}" for name in samples if drivers[samples[name]] != "gitthreads")
    # A line that is there and overridden was overridden on purpose.
    return [line for line in wanted if line not in present]


def install_driver(repository: Repository) -> list[str]:
    changes = []
    remove_local_attributes(repository)  # they would hide what .gitattributes lacks
    unset_config(repository, _SWITCH)
    if missing := missing_attributes(repository):
        append_lines(confined(repository, ATTRIBUTES), missing)
        changes.append(f"{ATTRIBUTES}: has git merge threads with gitthreads (commit it with git)")
    if get_config(repository, DRIVER_KEY) is None:
        set_config(repository, DRIVER_KEY, DRIVER_COMMAND)
        changes.append("git config: set the merge driver for this clone")
    return changes


def remove_driver(repository: Repository) -> list[str]:
    changes = []
    location = confined(repository, ATTRIBUTES)
    lines = read_lines(location)
    if ours := [at for at, line in enumerate(lines) if line.split()[1:] == [ATTRIBUTE]]:
        remove_lines(location, ours)
        changes.append(f"{ATTRIBUTES}: removed the {ATTRIBUTE} lines")
    if run(repository, "config", "--local", "--remove-section", "merge.gitthreads").ok:
        changes.append("git config: removed the merge driver")
    remove_local_attributes(repository)
    if GitConfig(repository).get("mergeDriver") is not False:
        changes.append(f"git config: {_SWITCH} is off, so no write sets the merge driver again")
    set_config(repository, _SWITCH, "false")
    return changes


def _attribute_pattern(path: str) -> str:
    escaped = "".join(f"\\{char}" if char in "\\*?[" else char for char in path)
    return ("" if "/" in path else "/") + escaped.replace(" ", "[[:space:]]")
