"""The one module that starts git.

`run` goes through GitPython, for commits, history and anything else that writes. Importing it takes
about 100 ms, so read-only commands use `ask`, which does not.
"""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol, Self

from gitthreads.errors import GitError, UsageError

_shared_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


class Worktree(Protocol):
    """What git needs of a `Repository`, whose own module imports this one."""

    root: str
    git_dir: str
    common_dir: str

    def path(self, relative: str) -> str: ...


class Result:
    """The exit status and output of one git command."""

    def __init__(self, status: int, output: bytes, errors: bytes) -> None:
        self.status = status
        self.output = output
        self.errors = errors.decode("utf-8", "replace").strip()

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def text(self) -> str:
        return self.output.decode("utf-8", "replace").rstrip("\n")

    @property
    def fields(self) -> list[str]:
        """The records of `-z` output."""
        return os.fsdecode(self.output).split("\0")[:-1]

    def checked(self) -> Self:
        if not self.ok:
            raise GitError(f"git failed: {self.errors or f'exit status {self.status}'}")
        return self


class Process:
    """A git command that runs in the background until `wait` is called.

    Without a repository it runs in `folder`, and ignores the repository of a calling git hook.
    """

    def __init__(
        self, repository: Worktree | None, arguments: Sequence[str], folder: str = "."
    ) -> None:
        import subprocess  # 7 ms, over a tenth of a hook that starts no git

        environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0"}
        if repository:
            folder = repository.root
            environment |= _location_overrides(repository)
        else:
            environment.pop("GIT_DIR", None)
            environment.pop("GIT_WORK_TREE", None)
        try:
            self._child = subprocess.Popen(
                ["git", "-C", folder, *_settings_for(arguments), *arguments],
                env=environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except OSError as error:
            raise _git_is_missing(error) from error

    def wait(self, stdin: bytes = b"", deadline: float | None = None) -> Result:
        """Send the input and collect the output. git is killed at the monotonic `deadline`."""
        import subprocess

        shared = _shared_deadline.get()
        end = min(filter(None, (deadline, shared)), default=None)
        seconds = end and end - time.monotonic()
        with self._child as child:
            try:
                output, errors = child.communicate(stdin, seconds)
            except subprocess.TimeoutExpired as late:
                child.kill()  # and read no more, since a child of git's may hold the pipes open
                if end == shared:
                    raise GitError("git took too long") from late
                output, errors = late.stdout or b"", late.stderr or b""
        return Result(child.returncode, output, errors)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Inside, a read-only command that is still running after this long raises GitError."""
    token = _shared_deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _shared_deadline.reset(token)


def ask(repository: Worktree, *arguments: str, stdin: bytes = b"") -> Result:
    """Run a read-only git command."""
    return Process(repository, arguments).wait(stdin)


def run(
    repository: Worktree,
    command: str,
    *arguments: str,
    stdin: bytes = b"",
    environment: dict[str, str] | None = None,
) -> Result:
    """Run a git command through GitPython, which spells `ls-remote` as `ls_remote`."""
    import tempfile  # late like GitPython, which imports it anyway

    try:
        from git import Git
    except ImportError as error:  # GitPython looks for git as it is imported
        raise _git_is_missing(error) from error
    with tempfile.TemporaryFile() if stdin else open(os.devnull, "rb") as source:
        if stdin:
            source.write(stdin)
            source.seek(0)
        status, output, errors = getattr(Git(repository.root), command)(
            *arguments,
            istream=source,
            env=_location_overrides(repository) | (environment or {}),
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
    return Result(status, output, errors.encode("utf-8", "replace"))


def _settings_for(arguments: Sequence[str]) -> list[str]:
    """History reads the same whatever the user's settings, and however many files were renamed."""
    if {"log", "diff", "diff-tree", "rev-list", "show"}.isdisjoint(arguments):
        return []
    settings = (
        "i18n.logOutputEncoding=UTF-8",
        f"diff.orderFile={os.devnull}",
        "diff.renameLimit=0",
        # Or `diff` takes index.lock. The price: `--raw` lists files that were only touched.
        "diff.autoRefreshIndex=false",
    )
    return [word for setting in settings for word in ("-c", setting)]


def literal(path: str) -> str:
    """A pathspec for exactly this path, whatever characters it holds."""
    return f":(literal){path}"


def _location_overrides(repository: Worktree) -> dict[str, str]:
    """Point variables inherited from a git hook at this repository, which may be another one."""
    own = {
        "GIT_DIR": repository.git_dir,
        "GIT_WORK_TREE": repository.root,
        "GIT_COMMON_DIR": repository.common_dir,
        "GIT_INDEX_FILE": os.path.join(repository.git_dir, "index"),
    }
    if not (inherited := {name for name in own if name in os.environ}):
        return {}
    # A pre-commit hook's temporary index is what "staged" means there, so it is kept.
    index = os.path.realpath(repository.path(os.environ.get("GIT_INDEX_FILE", "")))
    if os.path.dirname(index) == repository.git_dir:
        own["GIT_INDEX_FILE"] = index
    if inherited & {"GIT_DIR", "GIT_WORK_TREE"}:  # either alone may leave git to guess the other
        inherited |= {"GIT_DIR", "GIT_WORK_TREE"}
    return {name: own[name] for name in inherited}


def _git_is_missing(error: Exception) -> UsageError:
    reason = str(error).strip().partition("\n")[0]
    return UsageError(f"cannot run git: {reason}", hint="install git and put it on the PATH")
