"""One problem that a check found, and how to fix it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from gitthreads.errors import FileError, GitthreadsError, located


@dataclass(frozen=True)
class Finding:
    """`level` is `error` when something does not work, and `warning` when it may be intended.

    `fix` is set only where it is safe for `--fix` to run. `unread` marks a file that could not be
    read or parsed, and so was not examined.
    """

    check: str
    level: str
    cause: str
    hint: str
    path: str | None = None
    line: int | None = None
    fix: Callable[[], object] | None = field(default=None, compare=False, repr=False)
    unread: bool = False

    def __str__(self) -> str:
        return located(self.cause, self.path, self.line)

    def to_json(self) -> dict[str, object]:
        return {
            "check": self.check,
            "level": self.level,
            "path": self.path,
            "line": self.line,
            "message": str(self),
            "hint": self.hint,
            "fixable": self.fix is not None,
        }


def from_error(check: str, error: GitthreadsError) -> Finding:
    hint = error.hint or "fix the error, then run `gitthreads doctor` again"
    unread = isinstance(error, FileError)
    return Finding(check, "error", error.message, hint, error.path, error.line, unread=unread)
