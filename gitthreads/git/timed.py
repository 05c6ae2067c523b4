"""Read-only git commands that share one time limit, and fetch only if they may."""

import os
import time

from gitthreads.errors import GitError, UsageError
from gitthreads.git.objects import split_batch
from gitthreads.git.process import Process, Result
from gitthreads.git.repository import Repository


class TimedGit:
    """Every method raises GitError when git fails, is missing, or has used up `seconds`."""

    def __init__(
        self, repository: Repository, seconds: float | None = None, *, may_fetch: bool = False
    ) -> None:
        # A partial clone would otherwise fetch each object that it lacks.
        self._settings = [] if may_fetch else ["-c", "protocol.allow=never"]
        self.repository = repository
        self._deadline = None if seconds is None else time.monotonic() + seconds

    def check_time(self) -> None:
        if self._deadline is not None and time.monotonic() >= self._deadline:
            raise GitError("git took too long")

    def ask(self, *arguments: str, stdin: str = "") -> Result:
        self.check_time()
        try:
            process = Process(self.repository, [*self._settings, *arguments])
        except UsageError as error:
            raise GitError(error.message) from error
        result = process.wait(os.fsencode(stdin), self._deadline)
        if not result.ok:
            self.check_time()
        return result.checked()

    def read_blobs(self, names: list[str]) -> dict[str, bytes]:
        """The content of each of these blobs that exists."""
        names = [name for name in dict.fromkeys(names) if "\n" not in name]
        if not names:
            return {}
        output = self.ask("cat-file", "--buffer", "--batch", stdin="\n".join([*names, ""])).output
        return split_batch(output, names)
