"""Reading a pull request's review threads. An incomplete read is an error."""

from typing import Any, NamedTuple

from gitthreads.github.client import GitHub
from gitthreads.github.errors import IncompleteRead
from gitthreads.github.process import parsing_response
from gitthreads.review import pulls
from gitthreads.review.bots.activity import Activity
from gitthreads.review.bots.signals import is_ignored
from gitthreads.review.pulls import COMMENT_FIELDS, PAGE_FIELDS, Comment
from gitthreads.review.reviewers import Author, Reviewers

_COMMENTS_SHOWN = 10
_THREADS = pulls.connection_query(
    "Threads",
    "reviewThreads",
    f"""id isResolved isOutdated path line originalLine
    comments(first: {_COMMENTS_SHOWN}) {{ totalCount nodes {{ {COMMENT_FIELDS} }} }}""",
)
_THREAD_COMMENTS = f"""query ThreadComments($id: ID!, $after: String) {{
  node(id: $id) {{ ... on PullRequestReviewThread {{
    comments(first: 100, after: $after) {{ {PAGE_FIELDS}
      nodes {{ {COMMENT_FIELDS} state }} }} }} }} }}"""


class ReviewThread(NamedTuple):
    """`comments` are the first ten. `is_bot` says that the first one's author is listed."""

    id: str
    is_resolved: bool
    is_outdated: bool
    path: str
    line: int | None
    original_line: int | None
    comments: list[Comment]
    comments_truncated: bool
    is_bot: bool

    @property
    def site(self) -> str:
        line = self.line or self.original_line
        return f"{self.path}:{line}" if line else self.path

    def to_json(self) -> dict[str, object]:
        return {
            "id": self.id,
            "isResolved": self.is_resolved,
            "isOutdated": self.is_outdated,
            "path": self.path,
            "line": self.line,
            **_comment_json(self.comments[0]),
            "comments": [_comment_json(comment) for comment in self.comments],
            "comments_truncated": self.comments_truncated,
            "is_bot": self.is_bot,
        }


class Remaining(NamedTuple):
    """Unresolved threads by who started them: a listed bot, anyone else, a deleted account."""

    bots: int
    others: int
    deleted: int

    @classmethod
    def among(cls, threads: list[ReviewThread]) -> "Remaining":
        unresolved = [thread for thread in threads if not thread.is_resolved]
        bots = sum(thread.is_bot for thread in unresolved)
        deleted = sum(thread.comments[0].author is None for thread in unresolved)
        return cls(bots, len(unresolved) - bots - deleted, deleted)

    def to_json(self) -> dict[str, object]:
        return {"remaining": self.bots, "others": self.others, "deleted_authors": self.deleted}


class Findings(NamedTuple):
    """The threads, and each reviewer's latest comment and review, which may have no thread."""

    pr: int
    total: int
    bots: tuple[str, ...]
    threads: list[ReviewThread]
    latest_comments: list[Comment]
    latest_reviews: list[Comment]

    def to_json(self) -> dict[str, object]:
        return {
            **self._asdict(),
            "bots": list(self.bots),
            "threads": [thread.to_json() for thread in self.threads],
            "latest_comments": [_comment_json(comment) for comment in self.latest_comments],
            "latest_reviews": [_comment_json(comment) for comment in self.latest_reviews],
        }


def read_findings(github: GitHub, number: int, reviewers: Reviewers, unresolved: bool) -> Findings:
    threads = read_threads(github, number, reviewers)
    activity = Activity(github, pulls.read_pull(github, number), reviewers)
    comments = sorted(activity.comments, key=lambda one: one.edited_at)
    reviews = [one.comment for one in activity.reviews if one.state != "PENDING"]
    # A finding that GitHub would not take as a thread can still be in the bot's check run.
    reports = [
        Comment(Author(check.app or name, True), check.output, check.finished_at, check.url, False)
        for name in reviewers.declared or ()
        for check in activity.checks_of(name)
        if check.finished_at and check.output
    ]
    summaries = [
        summary._replace(author=Author(name, True))
        for name in reviewers.declared or ()
        if (summary := activity.summary_in_description(name))
    ]
    return Findings(
        number,
        len(threads),
        reviewers.bots,
        [thread for thread in threads if not (unresolved and thread.is_resolved)],
        _latest_of_each([one.comment for one in comments], reviewers) + summaries,
        _latest_of_each(reviews, reviewers) + list(dict.fromkeys(reports)),
    )


def read_threads(github: GitHub, number: int, reviewers: Reviewers) -> list[ReviewThread]:
    path = "repository.pullRequest.reviewThreads"
    nodes = github.nodes("review threads", _THREADS, path, number=number)
    with parsing_response():
        return [_read_thread(node, reviewers) for node in nodes]


def reply_state(github: GitHub, thread: ReviewThread, text: str) -> str | None:
    """SUBMITTED, or PENDING in a draft review, if the user has already written this reply."""

    def is_reply(comment: Comment) -> bool:
        return comment.is_mine and comment.body.split() == text.split()

    if not thread.comments_truncated and not any(map(is_reply, thread.comments)):
        return None
    nodes = github.nodes("thread's comments", _THREAD_COMMENTS, "node.comments", id=thread.id)
    with parsing_response():
        states = {node["state"] for node in nodes if is_reply(Comment.read(node))}
    return "SUBMITTED" if "SUBMITTED" in states else next(iter(states), None)


def _read_thread(node: dict[str, Any], reviewers: Reviewers) -> ReviewThread:
    total, listed = node["comments"]["totalCount"], node["comments"]["nodes"]
    # Without its first comment a bot's thread would pass for someone else's, and go uncounted.
    if not listed or None in listed or len(listed) != min(total, _COMMENTS_SHOWN):
        raise IncompleteRead("review threads", f"{node['id']} came without all its comments")
    comments = [Comment.read(comment) for comment in listed]
    return ReviewThread(
        node["id"],
        node["isResolved"] is True,
        node["isOutdated"],
        node["path"],
        node["line"],
        node["originalLine"],
        comments,
        total > len(comments),
        reviewers.lists(comments[0].author),
    )


def _latest_of_each(oldest_first: list[Comment], reviewers: Reviewers) -> list[Comment]:
    listed = (one for one in oldest_first if one.body.strip() and reviewers.lists(one.author))
    listed = (one for one in listed if not _is_acknowledgement(one, reviewers))
    return list({comment.author: comment for comment in listed}.values())


def _is_acknowledgement(comment: Comment, reviewers: Reviewers) -> bool:
    """Such as "review triggered", which must not hide the summary before it."""
    bot = comment.author and reviewers.bot(comment.author.login)
    return bot is not None and is_ignored(bot, comment.body)


def _comment_json(comment: Comment) -> dict[str, object]:
    return {
        "author": comment.author.login if comment.author else None,
        "body": comment.body,
        "createdAt": comment.created_at,
        "url": comment.url,
    }
