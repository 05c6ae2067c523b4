"""Commits that hold the named files and nothing else."""

import fcntl
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from gitthreads.errors import CommitError, GitthreadsError
from gitthreads.git.process import Answer, literal, run
from gitthreads.git.refs import operation_in_progress
from gitthreads.git.repository import Repository
from gitthreads.git.status import changed_paths

_FINISH = "run `gitthreads commit`"
_BUSY_SECONDS = 5.0
_TURN_SECONDS = 30.0  # longer, since this lock dies with its holder and so is never stale
_IN_OUR_COMMIT = "GITTHREADS_COMMITTING"


def commit_paths(repository: Repository, paths: Iterable[str], message: str) -> str | None:
    """Commit these root-relative paths, and return the commit's id (None if none changed).

    The user's hooks and signing apply, and what they had staged stays staged.
    """
    wanted = sorted(set(paths))
    if not wanted:
        return None
    started = time.monotonic()
    try:
        while True:
            try:
                with _turn_to_commit(repository):
                    return _commit_once(repository, wanted, message)
            except _Busy as busy:
                if time.monotonic() > started + busy.seconds:
                    raise _failed(
                        str(busy),
                        "wait for the other git process (or remove the lock file if there is none)",
                    ) from None
                time.sleep(0.05 + os.getpid() % 10 / 100)  # rivals wake at different times
    except CommitError:
        raise
    except (GitthreadsError, OSError) as error:
        raise _failed(str(error)) from error


class _Busy(Exception):
    """Another git process holds the index or the branch."""

    def __init__(self, cause: str, seconds: float) -> None:
        super().__init__(cause)
        self.seconds = seconds


@contextmanager
def _turn_to_commit(repository: Repository) -> Iterator[None]:
    """git reads the index before it locks it, so one commit can undo what a rival staged."""
    descriptor = os.open(repository.git_dir, os.O_RDONLY)
    try:
        if not _called_from_our_commit():  # which has the turn, and is refused another commit
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise _Busy("another gitthreads process is committing", _TURN_SECONDS) from None
        yield
    finally:
        os.close(descriptor)


def _commit_once(repository: Repository, wanted: list[str], message: str) -> str | None:
    # Folders, not files: thousands of names would overflow the command line.
    folders = {os.path.dirname(path) or path for path in wanted}
    states = changed_paths(repository, *(wanted if len(wanted) < 100 else folders), ignored=True)
    changed = [path for path in wanted if path in states]
    if not changed:
        return None
    _refuse_unless_ready(repository, [path for path in changed if states[path] == "!!"])
    untracked = [path for path in changed if states[path] == "??"]
    if untracked:
        _require(_with_paths(repository, untracked, "add", "--intent-to-add", "--sparse"))
    answer = _with_paths(
        repository, changed, "commit", "--only", "--cleanup=whitespace", f"--message={message}"
    )
    if not answer.ok:
        if not changed_paths(repository, *folders).keys() & changed:
            return None  # a rival writer's commit took the same files along
        if untracked and not _is_busy(answer):
            _with_paths(repository, untracked, "reset", "--quiet")
        _require(answer)
    return run(repository, "rev_parse", "HEAD").checked().text


def _refuse_unless_ready(repository: Repository, ignored: list[str]) -> None:
    if operation := operation_in_progress(repository):
        raise _failed(f"a {operation} is in progress", f"finish the {operation}")
    if ignored:
        raise _failed(f"git ignores {ignored[0]}", "run `gitthreads init` to mend the ignore rule")
    if os.environ.get("GIT_INDEX_FILE", "").endswith(".lock") or _called_from_our_commit():
        raise _failed("this is a hook of another commit", "let that commit finish")


def _called_from_our_commit() -> bool:
    # A post-commit hook that writes a thread would otherwise commit without end.
    return _IN_OUR_COMMIT in os.environ


def _with_paths(repository: Repository, paths: list[str], command: str, *options: str) -> Answer:
    return run(
        repository,
        command,
        *options,
        "--pathspec-from-file=-",
        "--pathspec-file-nul",
        stdin=b"\0".join(os.fsencode(literal(path)) for path in paths),
        environment={_IN_OUR_COMMIT: "1"},
    )


def _is_busy(answer: Answer) -> bool:
    return ".lock': File exists" in answer.errors or "cannot lock ref" in answer.errors


def _require(answer: Answer) -> None:
    if answer.ok:
        return
    if _is_busy(answer) and "Permission denied" not in answer.errors:
        raise _Busy(answer.errors.partition("\n")[0].removeprefix("fatal: "), _BUSY_SECONDS)
    said = answer.errors or answer.text
    raise _failed(f"git or its hook said: {said}" if said else "a git hook refused it", "mend that")


def _failed(cause: str, first_step: str | None = None) -> CommitError:
    return CommitError(
        f"written, but not committed: {cause}",
        hint=f"{first_step}, then {_FINISH}" if first_step else _FINISH,
    )
