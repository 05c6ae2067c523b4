"""Whether a git command is part of the way through changing the work tree."""

import os
import time

from gitthreads.git.repository import Repository
from gitthreads.system.proc import Running, running_in

# An index.lock with no visible git process counts as held until it is this old.
_UNSEEN_SECONDS = 3.0
# These can look at the files in one step and reset them in another, with no lock in between.
_IN_STEPS = {
    *("am", "checkout", "cherry-pick", "merge", "rebase"),
    *("reset", "restore", "revert", "stash", "switch"),
}
_TAKES_A_VALUE = ("-C", "-c", "--git-dir", "--work-tree", "--namespace")


def git_is_working(repository: Repository) -> bool:
    running = running_in(repository.root, "git")
    # One that started us, through a hook or a filter, is waiting for us.
    others = [git for git in running if not git.started_us]
    if any(_subcommand(git) in _IN_STEPS and not _is_paused(git) for git in others):
        return True
    lock = _index_lock(repository)
    if (age := _age(lock)) is None:
        return False
    if any(git.has_open(lock) for git in others):
        return True
    # `git commit` keeps the lock while its editor is open, and changes no file.
    explained = len(others) < len(running) or "commit" in map(_subcommand, others)
    return age < _UNSEEN_SECONDS and not explained and "GIT_INDEX_FILE" not in os.environ


def index_stamp(repository: Repository) -> list[tuple[int, int] | None]:
    """A value that changes when git starts or finishes a checkout."""
    lock = _index_lock(repository)
    found = (_stat(lock), _stat(lock.removesuffix(".lock")))
    return [info and (info.st_ino, info.st_mtime_ns) for info in found]


def unexplained_lock(repository: Repository) -> list[str]:
    """A warning if the index is locked by a process that cannot be seen, or by none."""
    lock = _index_lock(repository)
    if (_age(lock) or 0) < _UNSEEN_SECONDS or running_in(repository.root, "git"):
        return []
    return [
        f"{os.path.relpath(lock, repository.root)} exists: if git is still checking files out, "
        "it may undo this write; if no git is running, remove that file"
    ]


def _subcommand(git: Running) -> str:
    pairs = zip(git.words, git.words[1:], strict=False)
    named = (word for before, word in pairs if word[:1] != "-" and before not in _TAKES_A_VALUE)
    return next(named, "")


def _is_paused(git: Running) -> bool:
    """Whether it waits for a person, a hook or a pager, which may in turn be waiting for us."""
    if {"-p", "--patch"} & set(git.words):
        return True
    # A merge driver is given files of this name. It is part of the work.
    children = (child for child in git.children if ".merge_file_" not in " ".join(child.words))
    return any(child.name != "git" or _is_paused(child) for child in children)


def _index_lock(repository: Repository) -> str:
    return os.path.join(repository.git_dir, "index.lock")


def _age(location: str) -> float | None:
    info = _stat(location)
    return abs(time.time() - info.st_mtime) if info else None


def _stat(location: str) -> os.stat_result | None:
    try:
        return os.lstat(location)
    except OSError:
        return None
