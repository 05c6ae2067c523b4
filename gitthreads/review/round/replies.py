"""The writes to one review thread: a reply, at most once, and the resolve."""

import re
from typing import NamedTuple

from gitthreads.github.client import GitHub
from gitthreads.github.failures import GitHubError
from gitthreads.review.round.plan import Decision
from gitthreads.review.threads import ReviewThread, all_comments
from gitthreads.text import one_line

_REPLY = """mutation Reply($id: ID!, $body: String!) {
  addPullRequestReviewThreadReply(input: {pullRequestReviewThreadId: $id, body: $body}) {
    comment { id } } }"""
_RESOLVE = """mutation Resolve($id: ID!) {
  resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }"""
_LEADS = {"declined": "Declined", "unclear": "Need clarification"}
_CODE_SPAN = r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)"
_MENTION = r"(?<![\w`])@[\w/-]+(?![\w/`-])"
_ADDRESS = r"https?://[^\s<`]+"
_MARKUP = r"[\\`*<\[~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])"


class Outcome(NamedTuple):
    """One thread's part in a round.

    `replied` and `resolved` say what this run did, or in a dry run would do.
    """

    id: str
    site: str
    disposition: str
    reply: str | None
    replied: bool
    resolved: bool
    left_open: bool
    failure: str | None = None


def foresee(github: GitHub, thread: ReviewThread, decision: Decision) -> Outcome:
    """What is left to do to the thread. GitHub itself is the record of what has been done."""
    reply = reply_text(decision)
    is_needed = reply is not None and not any(
        comment.is_mine and comment.body.split() == reply.split()
        for comment in all_comments(github, thread)
    )
    closes = thread.is_bot and (decision.is_fix or decision.disposition == "declined")
    is_open = not thread.is_resolved
    return Outcome(
        thread.id,
        thread.site,
        decision.disposition,
        reply,
        replied=is_needed,
        resolved=closes and is_open,
        left_open=is_open and not closes,
    )


def carry_out(github: GitHub, step: Outcome) -> Outcome:
    """A failure is noted and passed by, unless a rate limit would fail all the rest too."""
    if step.replied:
        try:
            path = "addPullRequestReviewThreadReply.comment"
            github.mutate(_REPLY, path, id=step.id, body=step.reply)
        except GitHubError as error:
            if error.retry_after is not None and not step.resolved:
                raise
            step = step._replace(replied=False, failure=f"the reply failed: {error}")
    if step.resolved:
        try:
            thread = github.mutate(_RESOLVE, "resolveReviewThread.thread", id=step.id)
            if thread.get("isResolved") is not True:
                raise GitHubError("GitHub left it unresolved")
        except GitHubError as error:
            if error.retry_after is not None:
                raise
            return step._replace(resolved=False, left_open=True, failure=f"not resolved: {error}")
    return step


def reply_text(decision: Decision) -> str | None:
    if decision.is_fix:
        return f"Addressed in {decision.commit[:7].lower()}: {as_plain_text(decision.summary)}"
    lead = _LEADS.get(decision.disposition)
    return f"{lead}: {as_plain_text(decision.reason)}" if lead else None


def as_plain_text(text: str) -> str:
    """One line of markdown that shows as written. Code spans stay; nobody is mentioned."""

    def defuse(found: re.Match[str]) -> str:
        if found["mention"]:
            return f"`{found[0]}`"
        if found[0] == "@":
            return "@\u200b"  # next to a code span, where another would not parse
        return f"\\{found[0]}" if found["markup"] else found[0]

    kinds = rf"{_CODE_SPAN}|{_ADDRESS}|(?P<mention>{_MENTION})|(?<!\w)@(?=\w)|(?P<markup>{_MARKUP})"
    return re.sub(kinds, defuse, one_line(text))
