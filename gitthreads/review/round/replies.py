"""The writes to one review thread: a reply, at most once, and the resolve."""

from typing import NamedTuple

from gitthreads.formats.markdown.escape import escape_markdown
from gitthreads.github.client import GitHub
from gitthreads.github.errors import GitHubError
from gitthreads.review.round.plan import Decision
from gitthreads.review.threads import ReviewThread, reply_state

_REPLY = """mutation Reply($id: ID!, $body: String!) {
  addPullRequestReviewThreadReply(input: {pullRequestReviewThreadId: $id, body: $body}) {
    comment { state } } }"""
_RESOLVE = """mutation Resolve($id: ID!) {
  resolveReviewThread(input: {threadId: $id}) { thread { isResolved } } }"""
_REPLY_PREFIXES = {"declined": "Declined", "unclear": "Need clarification"}
_IN_DRAFT = "the reply is in your pending review, where nobody else sees it: submit that on GitHub"


class ThreadResult(NamedTuple):
    """What a round did to one thread.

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


def pending_writes(github: GitHub, thread: ReviewThread, decision: Decision) -> ThreadResult:
    """What is left to do to the thread. GitHub itself is the record of what has been done."""
    reply = reply_text(decision)
    state = reply_state(github, thread, reply) if reply else None
    closes = thread.is_bot and (decision.is_fix or decision.disposition == "declined")
    is_open = not thread.is_resolved
    step = ThreadResult(
        thread.id,
        thread.site,
        decision.disposition,
        reply,
        replied=reply is not None and state is None,
        resolved=closes and is_open,
        left_open=is_open and not closes,
    )
    return _unanswered(step, _IN_DRAFT) if state == "PENDING" else step


def carry_out(github: GitHub, step: ThreadResult) -> ThreadResult:
    """Reply and resolve. A failure is returned, but a rate limit raises: the rest would fail."""
    if step.replied:
        try:
            path = "addPullRequestReviewThreadReply.comment"
            if github.mutate(_REPLY, path, id=step.id, body=step.reply).get("state") != "SUBMITTED":
                step = _unanswered(step, _IN_DRAFT)
        except GitHubError as error:
            if error.retry_after is not None:
                raise
            step = _unanswered(step, f"the reply failed: {error}")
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


def _unanswered(step: ThreadResult, failure: str) -> ThreadResult:
    """Without its reply, a fixed thread is still resolved, and a declined one is left open."""
    if step.resolved and step.disposition == "declined":
        step = step._replace(resolved=False, left_open=True)
    return step._replace(replied=False, failure=failure)


def reply_text(decision: Decision) -> str | None:
    if decision.is_fix:
        lead, text = f"Addressed in {decision.commit[:7].lower()}", decision.summary
    else:
        lead, text = _REPLY_PREFIXES.get(decision.disposition, ""), decision.reason
    return f"{lead}: {escape_markdown(text, prose=True)}" if lead else None
