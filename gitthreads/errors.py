"""One exception for each exit code."""


class GitthreadsError(Exception):
    """A failure with a cause, and where known a file, a line and the next step."""

    exit_code = 2

    def __init__(
        self,
        message: str,
        *,
        hint: str | None = None,
        path: str | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.path = path
        self.line = line

    def __str__(self) -> str:
        return located(self.message, self.path, self.line)


class UsageError(GitthreadsError):
    """A wrong argument or setting, or no repository."""

    exit_code = 2


class NoRepositoryError(UsageError):
    """The folder is in no git repository."""


class ThreadError(GitthreadsError):
    """No such thread, an ambiguous name, a taken id, or a state that forbids the change."""

    exit_code = 3


class FileError(GitthreadsError):
    """A file could not be read, parsed or written."""

    exit_code = 4


class GitError(FileError):
    """git could not answer a question about the repository."""


class CommitError(GitthreadsError):
    """The change is written, but not committed. `threads` holds the threads that were written."""

    exit_code = 7
    threads: tuple[object, ...] = ()


class Note(str):
    """A notice that only informs. Any other that is passed to `notify` is a warning."""


def located(message: str, path: str | None, line: int | None) -> str:
    """`path:line: message`, with whichever parts are known."""
    if path is None:
        return message
    return f"{path}: {message}" if line is None else f"{path}:{line}: {message}"


def not_committed(cause: str, hint: str | None = None, path: str | None = None) -> CommitError:
    return CommitError(f"written, but not committed: {cause}", hint=hint, path=path)


def recast(error: GitthreadsError, kind: type[GitthreadsError]) -> GitthreadsError:
    """The same error as another class, and so with another exit code."""
    return kind(error.message, hint=error.hint, path=error.path, line=error.line)
