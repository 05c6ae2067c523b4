"""Telling git to merge threads and the ledger with gitthreads."""

import os

from gitthreads.git.config import get_config, set_config
from gitthreads.git.process import ask, run
from gitthreads.git.repository import Repository, confined
from gitthreads.ledger.file.location import ledger_path
from gitthreads.setup.config_lines import append_lines, read_lines, remove_lines
from gitthreads.store import paths
from gitthreads.store.packages import every_folder
from gitthreads.threads.write import learnings

ATTRIBUTES = ".gitattributes"
DRIVER_KEY = "merge.gitthreads.driver"
# `--version`, not `command -v`: a script whose virtualenv is gone is found but fails, and git would
# then report a conflict in a file that has no conflict markers.
DRIVER_COMMAND = (
    "if gitthreads --version >/dev/null 2>&1; then gitthreads merge-driver %O %A %B %P %L; "
    "else git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B; fi"
)
_ATTRIBUTE = "merge=gitthreads"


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
    wanted = (f"{name} {_ATTRIBUTE}" for name in samples if drivers[samples[name]] != "gitthreads")
    # A line that is there and overridden was overridden on purpose.
    return [line for line in wanted if line not in present]


def install_driver(repository: Repository) -> list[str]:
    changes = []
    if missing := missing_attributes(repository):
        append_lines(confined(repository, ATTRIBUTES), missing)
        changes.append(f"{ATTRIBUTES}: threads and the ledger merge with gitthreads (commit this)")
    if get_config(repository, DRIVER_KEY) is None:
        set_config(repository, DRIVER_KEY, DRIVER_COMMAND)
        changes.append("git config: set the merge driver for this clone")
    return changes


def remove_driver(repository: Repository) -> list[str]:
    changes = []
    location = confined(repository, ATTRIBUTES)
    lines = read_lines(location)
    if ours := [at for at, line in enumerate(lines) if line.split()[1:] == [_ATTRIBUTE]]:
        remove_lines(location, ours)
        changes.append(f"{ATTRIBUTES}: removed the {_ATTRIBUTE} lines")
    if run(repository, "config", "--local", "--remove-section", "merge.gitthreads").ok:
        changes.append("git config: removed the merge driver")
    return changes


def _attribute_pattern(path: str) -> str:
    escaped = "".join(f"\\{char}" if char in "\\*?[" else char for char in path)
    return ("" if "/" in path else "/") + escaped.replace(" ", "[[:space:]]")
