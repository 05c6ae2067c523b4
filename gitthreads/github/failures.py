"""The ways in which GitHub fails to answer."""

from gitthreads.errors import GitthreadsError


class GitHubError(GitthreadsError):
    """GitHub could not be read or written.

    `passing` says that the same call may work later, and `retry_after` how many seconds a rate
    limit asks for.
    """

    exit_code = 20

    def __init__(
        self,
        message: str,
        *,
        hint: str | None = None,
        passing: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message, hint=hint)
        self.passing = passing or retry_after is not None
        self.retry_after = retry_after


class GhUnusable(GitHubError):
    """gh is missing or logged out, or knows of no GitHub repository here."""


class NotFound(GitHubError):
    """There is no such thing, or this login may not see it."""


class IncompleteRead(GitHubError):
    """A list could not be proved whole."""

    exit_code = 19

    def __init__(self, what: str, cause: str) -> None:
        super().__init__(
            f"could not read all the {what}: {cause}", hint="run this again", passing=True
        )
