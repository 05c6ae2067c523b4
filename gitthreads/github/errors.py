"""Errors from gh and the GitHub API."""

from gitthreads.errors import GitthreadsError


class GitHubError(GitthreadsError):
    """GitHub could not be read or written.

    `transient` says that the same call may work later, and `retry_after` how many seconds a rate
    limit asks for.
    """

    exit_code = 20

    def __init__(
        self,
        message: str,
        *,
        hint: str | None = None,
        transient: bool = False,
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message, hint=hint)
        self.transient = transient or retry_after is not None
        self.retry_after = retry_after


class GhUnusable(GitHubError):
    """gh is missing or logged out, or knows of no GitHub repository here."""


class GraphQLRefused(GitHubError):
    """Something on the way to GitHub lets only REST through, whatever the login."""

    def __init__(self, reason: str) -> None:
        super().__init__(
            f"this network refuses GitHub's GraphQL API, whatever the token: {reason}",
            hint="review threads can be read and resolved only through GraphQL, so run this "
            "where it is allowed, such as on your own machine",
        )


class NotFound(GitHubError):
    """The object does not exist, or this login may not see it."""


class IncompleteRead(GitHubError):
    """A paginated list came back incomplete or inconsistent."""

    exit_code = 19

    def __init__(self, what: str, cause: str) -> None:
        super().__init__(
            f"could not read all the {what}: {cause}", hint="run this again", transient=True
        )
