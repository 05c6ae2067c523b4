"""Commits that hold the named files and nothing else."""

import os
import time
from collections.abc import Iterable
from contextlib import nullcontext

from gitthreads.errors import CommitError, GitthreadsError, not_committed
from gitthreads.git.clone import is_tracked
from gitthreads.git.process import Result, ask, literal, run
from gitthreads.git.refs import current_branch, operation_in_progress
from gitthreads.git.repository import Repository
from gitthreads.git.work_tree.nested import by_holder
from gitthreads.git.work_tree.status import changed_paths, how_to_share
from gitthreads.secrets import mask
from gitthreads.system.lock import LockTimeoutError, WriteLock
from gitthreads.text import shell_word

_FINISH = "run `gitthreads commit`"
_GIT_LOCK_SECONDS = 5.0  # short, since a lock file of git's may be stale
_TURN_SECONDS = 30.0  # longer, since our own lock is released when its holder dies
_MANY = 100  # files, from which git is given their folders
_IN_OUR_COMMIT = "GITTHREADS_COMMITTING"
_RUN_BY_A_COMMIT = (
    *("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"),
    *("post-index-change", "reference-transaction", "pre-auto-gc"),
)


def commit_paths(
    repository: Repository,
    paths: Iterable[str],
    message: str,
    *,
    rewrites: bool = False,
    is_screened: bool = False,
) -> str | None:
    """Commit these root-relative paths, and return the commit's id (None if none changed).

    The user's hooks and signing apply, and what they had staged stays staged. `rewrites` tells
    `verify` in a hook, which cannot see the message, that it has the rewrite trailer. The message
    is masked, unless it is the user's own and `is_screened`.
    """
    commit, message = None, message if is_screened else mask(message)
    own: list[str] = []
    for holder, names in by_holder(repository, paths):
        if holder is repository:
            own += names
            continue
        commit = _commit_in(holder, sorted(names), message, rewrites, is_inner=True) or commit
        inside = holder.root.removeprefix(os.path.join(repository.root, ""))
        if commit and inside != holder.root and is_tracked(repository, inside):
            own.append(inside)  # or `git submodule update` would leave the commit behind
    return (_commit_in(repository, sorted(own), message, rewrites) if own else None) or commit


def _commit_in(
    repository: Repository,
    wanted: list[str],
    message: str,
    rewrites: bool,
    *,
    is_inner: bool = False,
) -> str | None:
    if is_inner and not current_branch(repository) and changed_paths(repository, *wanted):
        step = f"run `git -C {shell_word(repository.root)} switch BRANCH`"
        raise _failed(f"{repository.root} is on no branch, where a commit is easily lost", step)
    deadline = time.monotonic() + _GIT_LOCK_SECONDS
    # git reads the index before it locks it, so concurrent commits can undo each other's staging.
    # A hook of our own commit must not wait for the lock that its parent holds.
    nested = _called_from_our_commit()
    try:
        while True:
            try:
                with nullcontext() if nested else WriteLock(repository.git_dir, _TURN_SECONDS):
                    return _commit_once(repository, wanted, message, rewrites)
            except _GitLockedError as error:
                if time.monotonic() > deadline:
                    step = (
                        "wait for the other git process (or remove the lock file if there is none)"
                    )
                    raise _failed(str(error), step) from None
                time.sleep(0.05 + os.getpid() % 10 / 100)  # so that processes retry out of step
    except LockTimeoutError:
        raise _failed("another gitthreads process is committing", "wait for it") from None
    except CommitError as error:
        if not os.access(repository.git_dir, os.W_OK):
            error.hint = (
                "git's folder is read-only here, as in an agent's sandbox. Do not repeat the "
                f"write; {_FINISH} outside the sandbox, or ask the user to"
            )
        raise
    except (GitthreadsError, OSError) as error:
        raise _failed(str(error)) from error


def is_hook_of_rewrite() -> bool:
    return os.environ.get(_IN_OUR_COMMIT) == "rewrite"


class _GitLockedError(Exception):
    """Another git process holds the index or the branch."""


def _commit_once(
    repository: Repository, wanted: list[str], message: str, rewrites: bool
) -> str | None:
    # Folders, not files: thousands of names would overflow the command line.
    folders = {os.path.dirname(path) or path for path in wanted}
    states = changed_paths(repository, *(wanted if len(wanted) < _MANY else folders), ignored=True)
    changed = [path for path in wanted if path in states]
    if not changed:
        return None
    _refuse_conflicts(changed, states)
    _refuse_unless_ready(repository, changed, states)
    untracked = [path for path in changed if states[path] == "??"]
    if untracked:
        _require(_with_paths(repository, untracked, "add", "--intent-to-add", "--sparse"))
    result = _with_paths(
        repository,
        _as_folders(repository, changed, states) if len(changed) >= _MANY else changed,
        "commit",
        "--only",
        "--cleanup=whitespace",
        f"--message={message}",
        rewrites=rewrites,
    )
    if not result.ok:
        if not changed_paths(repository, *folders).keys() & changed:
            return None  # another process has just committed the same files
        if untracked and not _is_locked(result):
            _with_paths(repository, untracked, "reset", "--quiet")
        _require(result)
    return run(repository, "rev_parse", "HEAD").checked().text


def _as_folders(repository: Repository, changed: list[str], states: dict[str, str]) -> set[str]:
    """The paths, with a folder in place of its files where git would commit nothing else from it.

    git matches every name against every file, which takes five seconds for 10,000 of each.
    """
    folders = set(map(os.path.dirname, changed)) - {""}
    others = [path for path in states.keys() - changed if states[path] not in ("??", "!!")]
    # The status leaves out a file that is assumed unchanged, whose tag is not H.
    listed = ask(repository, "ls-files", "-vz", "--", *map(literal, folders)).checked().fields
    others += [row[2:] for row in listed if row[0] != "H"]
    whole = {one for one in folders if not any(path.startswith(f"{one}/") for path in others)}
    return whole | {path for path in changed if os.path.dirname(path) not in whole}


def _refuse_unless_ready(
    repository: Repository, changed: list[str], states: dict[str, str]
) -> None:
    if operation := operation_in_progress(repository):
        raise _failed(f"a {operation} is in progress", f"finish the {operation}")
    if os.path.exists(os.path.join(repository.git_dir, "sequencer")):
        raise _failed("a series of cherry-picks or reverts is in progress", "finish it")
    if os.path.exists(os.path.join(repository.git_dir, "BISECT_LOG")) and not current_branch(
        repository
    ):
        raise _failed("a bisect is in progress", "run `git bisect reset`")
    if os.path.exists(os.path.join(repository.git_dir, "SQUASH_MSG")):
        # A commit of part of it would also discard its message.
        staged = ask(repository, "diff", "--cached", "--name-only", "--no-renames", "-z").fields
        if set(staged) - set(changed):
            raise _failed("a squash merge is in progress", "commit that")
    if ignored := [path for path in changed if states[path] == "!!"]:
        raise _failed(f"git ignores {ignored[0]}", how_to_share(repository, ignored[0]))
    if os.environ.get("GIT_INDEX_FILE", "").endswith(".lock") or _called_from_our_commit():
        raise _failed("this is a hook of another commit", "let that commit finish")


def _refuse_conflicts(changed: list[str], states: dict[str, str]) -> None:
    """A squash or `stash pop` leaves conflicts with no operation in progress."""
    for path in changed:
        if "U" in states[path] or states[path] in ("AA", "DD"):
            raise not_committed("it has a merge conflict", "run `gitthreads reconcile`", path)


def _called_from_our_commit() -> bool:
    # A post-commit hook that writes a thread would otherwise commit without end.
    return _IN_OUR_COMMIT in os.environ


def _with_paths(
    repository: Repository,
    paths: Iterable[str],
    command: str,
    *options: str,
    rewrites: bool = False,
) -> Result:
    return run(
        repository,
        command,
        *options,
        "--pathspec-from-file=-",
        "--pathspec-file-nul",
        stdin=b"\0".join(os.fsencode(literal(path)) for path in paths),
        environment={_IN_OUR_COMMIT: "rewrite" if rewrites else "1"},
    )


def _is_locked(result: Result) -> bool:
    return ".lock': File exists" in result.errors or "cannot lock ref" in result.errors


def _require(result: Result) -> None:
    if result.ok:
        return
    if _is_locked(result) and "Permission denied" not in result.errors:
        raise _GitLockedError(result.errors.partition("\n")[0].removeprefix("fatal: "))
    said = result.errors or result.text
    raise _failed(f"git or its hook said: {said}" if said else "a git hook refused it", "fix that")


def _failed(cause: str, first_step: str | None = None) -> CommitError:
    return not_committed(cause, f"{first_step}, then {_FINISH}" if first_step else _FINISH)


def runs_hooks(repository: Repository, paths: Iterable[str]) -> bool:
    """Even a hook in `.git` counts, since most of them run what the work tree configures."""
    holders = {repository, *(holder for holder, _ in by_holder(repository, paths))}
    return any(map(_has_hooks, holders))


def _has_hooks(repository: Repository) -> bool:
    folder = repository.path(ask(repository, "rev-parse", "--git-path", "hooks").checked().text)
    if any(os.access(os.path.join(folder, name), os.X_OK) for name in _RUN_BY_A_COMMIT):
        return True
    return ask(repository, "config", "--get-regexp", r"^hook\..*\.command$").ok
