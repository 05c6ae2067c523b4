"""The review loop: from a bot's findings to resolved threads and ledger rules, through gh."""

from gitthreads.review.loop import Begun, ReviewLoop
from gitthreads.review.pulls import Comment
from gitthreads.review.request import Request
from gitthreads.review.reviewers import Author
from gitthreads.review.round.plan import Decision, Plan
from gitthreads.review.round.replies import ThreadResult
from gitthreads.review.round.settle import Settlement
from gitthreads.review.summary import RoundRow, Summary
from gitthreads.review.threads import Findings, Remaining, ReviewThread
from gitthreads.review.verdict import Verdict

__all__ = [
    "Author",
    "Begun",
    "Comment",
    "Decision",
    "Findings",
    "Plan",
    "Remaining",
    "Request",
    "ReviewLoop",
    "ReviewThread",
    "RoundRow",
    "Settlement",
    "Summary",
    "ThreadResult",
    "Verdict",
]
