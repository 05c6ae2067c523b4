"""Which files in the work tree are changed, ignored or outside a sparse checkout."""

import os
import re

from gitthreads.git.process import Process, ask, literal
from gitthreads.git.repository import Repository
from gitthreads.text import one_line, shell_word

_STATUS = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"]


def changed_paths(repository: Repository, *under: str, ignored: bool = False) -> dict[str, str]:
    """Each uncommitted path with its two-letter status: `??` is untracked, `!!` ignored."""
    return read_changes(start_status(repository, *under, ignored=ignored))


def changed_outside(repository: Repository, *folders: str) -> dict[str, str]:
    excluded = [f":(exclude,literal){folder}" for folder in folders]
    return read_changes(Process(repository, [*_STATUS, "--", ".", *excluded]))


def start_status(repository: Repository, *under: str, ignored: bool = False) -> Process:
    arguments = [*_STATUS, "--ignored"] if ignored else _STATUS
    return Process(repository, [*arguments, "--", *map(literal, under)])


def read_changes(status: Process) -> dict[str, str]:
    return {record[3:]: record[:2] for record in status.wait().checked().fields}


def ignoring_rule(repository: Repository, path: str) -> tuple[str, int, str] | None:
    """The file, line and pattern that keep a new file at `path` out of git."""
    check = ("-c", "core.quotePath=false", "check-ignore", "--no-index")
    # -v also succeeds for a `!` rule, so it can only explain, not decide.
    if not ask(repository, *check, "-q", "--", path).ok:
        return None
    explained = ask(repository, *check, "-v", "--", path).checked().text
    source, line, pattern = re.split(r":(\d+):", explained.rpartition("\t")[0], maxsplit=1)
    return source, int(line), pattern


def is_ignored(repository: Repository, path: str) -> bool:
    """A tracked file is not, whatever the rules say."""
    return ask(repository, "check-ignore", "-q", "--", f"./{path}").ok


def start_listing_ignored(repository: Repository, folder: str) -> Process:
    return Process(repository, ["ls-files", "-zoi", "--exclude-standard", "--", literal(folder)])


def how_to_share(repository: Repository, ignored: str) -> str:
    """`init` lets a folder in, and leaves a rule for one file alone."""
    if is_ignored(
        repository, os.path.join(os.path.dirname(ignored), "another" + os.path.splitext(ignored)[1])
    ):
        return "to share its folder, run `gitthreads init`"
    return f"to share it, run `git add --force {one_line(shell_word(ignored))}`"


def sparse_paths(repository: Repository, *under: str) -> list[str]:
    """Tracked files that a sparse checkout keeps out of the work tree."""
    if not os.path.exists(os.path.join(repository.git_dir, "info", "sparse-checkout")):
        return []
    records = ask(repository, "ls-files", "-t", "-z", "--", *map(literal, under)).checked().fields
    skipped = (record[2:] for record in records if record.startswith("S "))
    return [path for path in skipped if not os.path.lexists(repository.path(path))]
