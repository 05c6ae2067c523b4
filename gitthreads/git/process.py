"""Running git: directly for a quick question, through GitPython for everything else."""

from __future__ import annotations

import os

from gitthreads.errors import GitError, UsageError
from gitthreads.git.repository import Repository

TYPE_CHECKING = False
if TYPE_CHECKING:
    from git import Git


class Answer:
    """What one git process said."""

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

    def checked(self) -> Answer:
        if not self.ok:
            raise GitError(f"git failed: {self.errors or f'exit status {self.status}'}")
        return self


class Question:
    """A read-only question to git, which works on it while the caller does something else.

    This is for paths where start-up counts: importing subprocess costs more than git's answer.
    """

    def __init__(self, repository: Repository, *arguments: str) -> None:
        environment = {**os.environ, **_redirections(repository), "GIT_OPTIONAL_LOCKS": "0"}
        (output, child_output), (errors, child_errors) = os.pipe(), os.pipe()
        self._pipes = (output, errors)
        try:
            self._child = os.posix_spawnp(
                "git",
                ["git", "-C", repository.root, *arguments],
                environment,
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, child_output, 1),
                    (os.POSIX_SPAWN_DUP2, child_errors, 2),
                    (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                ],
            )
        except OSError as error:
            _close(*self._pipes)
            raise _git_is_missing(error) from error
        finally:
            _close(child_output, child_errors)

    def answer(self) -> Answer:
        """Wait for git. Call it exactly once."""
        try:
            output, errors = _drain(*self._pipes).values()
        finally:
            _close(*self._pipes)
        return Answer(os.waitstatus_to_exitcode(os.waitpid(self._child, 0)[1]), output, errors)


def ask(repository: Repository, *arguments: str) -> Answer:
    """Put one read-only question to git, and wait for the answer."""
    return Question(repository, *arguments).answer()


def run(
    repository: Repository,
    command: str,
    *arguments: str,
    stdin: bytes = b"",
    environment: dict[str, str] | None = None,
) -> Answer:
    """Run a git command through GitPython: commits, history, refs and merges."""
    import tempfile

    with tempfile.TemporaryFile() if stdin else open(os.devnull, "rb") as source:
        if stdin:
            source.write(stdin)
            source.seek(0)
        status, output, errors = getattr(_client(repository), command)(
            *arguments,
            istream=source,
            env=environment,
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
        )
    return Answer(status, output, errors.encode("utf-8", "replace"))


def literal(path: str) -> str:
    """A pathspec for exactly this path, whatever characters it holds."""
    return f":(literal){path}"


def _client(repository: Repository) -> Git:
    try:
        from git import Git
    except ImportError as error:  # GitPython looks for git as it is imported
        raise _git_is_missing(error) from error
    client = Git(repository.root)
    client.update_environment(**_redirections(repository))
    return client


def _redirections(repository: Repository) -> dict[str, str]:
    """Point variables inherited from a git hook at this repository, which may be another one."""
    own = {
        "GIT_DIR": repository.git_dir,
        "GIT_WORK_TREE": repository.root,
        "GIT_COMMON_DIR": repository.common_dir,
        "GIT_INDEX_FILE": os.path.join(repository.git_dir, "index"),
    }
    # A pre-commit hook's temporary index is what "staged" means there, so it is kept.
    index = os.path.realpath(repository.path(os.environ.get("GIT_INDEX_FILE", "")))
    if os.path.dirname(index) == repository.git_dir:
        own["GIT_INDEX_FILE"] = index
    return {name: value for name, value in own.items() if name in os.environ}


def _close(*descriptors: int) -> None:
    for descriptor in descriptors:
        os.close(descriptor)


def _drain(*pipes: int) -> dict[int, bytes]:
    import select

    chunks: dict[int, list[bytes]] = {pipe: [] for pipe in pipes}
    poller = select.poll()
    for pipe in pipes:
        poller.register(pipe, select.POLLIN)
    still_open = len(pipes)
    while still_open:
        for pipe, _ in poller.poll():
            if chunk := os.read(pipe, 1 << 16):
                chunks[pipe].append(chunk)
            else:
                poller.unregister(pipe)
                still_open -= 1
    return {pipe: b"".join(parts) for pipe, parts in chunks.items()}


def _git_is_missing(error: Exception) -> UsageError:
    reason = str(error).strip().partition("\n")[0]
    return UsageError(f"cannot run git: {reason}", hint="install git and put it on the PATH")
