"""The review loop's own exit codes."""

from gitthreads.errors import GitthreadsError, UsageError


class PlanError(UsageError):
    """The plan has a fault, so none of it was carried out."""


class CheckoutError(GitthreadsError):
    """The work tree or the branch is in a state that forbids the step."""

    exit_code = 3


class NoPullRequestError(GitthreadsError):
    """No pull request is open."""

    exit_code = 10


class SeveralPullRequestsError(GitthreadsError):
    """More than one pull request is open."""

    exit_code = 11


class NotOpenError(GitthreadsError):
    """The pull request is closed or merged."""

    exit_code = 12


class AlreadyAskedError(GitthreadsError):
    """A review of this head has been asked for."""

    exit_code = 13


class NoTriggerError(GitthreadsError):
    """No declared reviewer has a known trigger."""

    exit_code = 14


class CapReachedError(GitthreadsError):
    """The pull request has had as many requests as `max_rounds` allows."""

    exit_code = 15


class NoReviewersError(GitthreadsError):
    """`[reviewers] bots` is unset."""

    exit_code = 17


class ReviewSettingsError(GitthreadsError):
    """An agents.toml that cannot be read, or a malformed value in one."""

    exit_code = 18


class PushError(GitthreadsError):
    """The head branch could not be fetched or pushed."""

    exit_code = 20


class NothingPushedError(GitthreadsError):
    """The last round left the head where it was, so there is nothing new to review."""

    exit_code = 30
