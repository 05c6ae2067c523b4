"""What has happened on a pull request. Each list is read from GitHub once, when it is needed."""

import re
from functools import cached_property

from gitthreads.github.checks import CommitCheck, read_checks
from gitthreads.github.client import GitHub
from gitthreads.review import pulls
from gitthreads.review.pulls import PullRequest, epoch_seconds
from gitthreads.review.reviewers import Reviewers


class Activity:
    def __init__(self, github: GitHub, pull: PullRequest, reviewers: Reviewers) -> None:
        self._github = github
        self.pull = pull
        self.reviewers = reviewers

    @cached_property
    def plus_ones(self) -> list[pulls.Approval]:
        return pulls.read_approvals(self._github, self.pull.number)

    @cached_property
    def comments(self) -> list[pulls.EditedComment]:
        return pulls.read_comments(self._github, self.pull.number)

    @cached_property
    def reviews(self) -> list[pulls.Review]:
        return pulls.read_reviews(self._github, self.pull.number)

    @cached_property
    def open_threads(self) -> list[pulls.ThreadStart]:
        return pulls.read_open_threads(self._github, self.pull.number)

    @cached_property
    def heads(self) -> list[pulls.Push]:
        """Newest first; empty if GitHub has no record of the push that made the current one."""
        return pulls.read_heads(self._github, self.pull)

    @property
    def arrival(self) -> float | None:
        """When the current head was pushed."""
        return self.heads[0].time if self.heads else None

    def checks_of(self, name: str) -> list[CommitCheck]:
        """The bot's check runs. The app must match too, since any job could use the same name."""
        bot = self.reviewers.bot(name)
        if not bot or not bot.check:
            return []
        return [
            check
            for check in self._checks
            if check.name == bot.check and self.reviewers.is_app_of(name, check.app)
        ]

    def summary_in_description(self, name: str) -> pulls.Comment | None:
        """The bot's part of the description. Its author is the description's last editor."""
        bot = self.reviewers.bot(name)
        if not bot or not bot.in_description:
            return None
        parts = re.findall(bot.in_description, self._description.body, re.S)
        return self._description._replace(body=parts[-1]) if parts else None

    def times_asked(self, name: str) -> list[float]:
        if trigger := self.reviewers.trigger(name):
            return [
                epoch_seconds(comment.created_at)
                for comment, _ in self.comments
                if is_request(comment.body, trigger)
                and (comment.is_mine or not self.reviewers.is_author(name, comment.author))
            ]
        if self.reviewers.requested_as(name):
            return [time for who, time in self._requests if self.reviewers.is_author(name, who)]
        return []

    @cached_property
    def _description(self) -> pulls.Comment:
        return pulls.read_description(self._github, self.pull.number)

    @cached_property
    def _checks(self) -> list[CommitCheck]:
        return read_checks(self._github, self.pull.head, output=True)

    @cached_property
    def _requests(self) -> list[pulls.ReviewRequest]:
        return pulls.read_review_requests(self._github, self.pull.number)


def is_request(body: str, trigger: str) -> bool:
    """Whether a comment uses the trigger, rather than quoting it as a bot's own help text does."""
    unquoted = re.sub(r"(?s)```.*?```|`[^`\n]*`|(?m:^[ \t]*>[^\n]*)", " ", body)
    words = r"\s+".join(map(re.escape, trigger.split()))
    return body.strip() == trigger or bool(re.search(rf"(?i)(?<!\S){words}(?![\w-])", unquoted))
