"""One reviewer's opinion of the current head."""

import math
from typing import Literal, NamedTuple

from gitthreads.review import pulls
from gitthreads.review.bots.activity import Activity
from gitthreads.review.bots.known import Bot
from gitthreads.review.bots.signals import Signal, named_commit, read_signals
from gitthreads.review.pulls import epoch_seconds


class Opinion(NamedTuple):
    """`note` ends a sentence that starts with the reviewer's name."""

    state: Literal["clean", "findings", "failed", "running", "pending"]
    note: str = ""


def opinion_of(activity: Activity, name: str) -> Opinion:
    bot = activity.reviewers.bot(name)
    return _by_table(activity, name, bot) if bot else _by_review_states(activity, name)


def _by_table(activity: Activity, name: str, bot: Bot) -> Opinion:
    plus_one = _last_plus_one(activity, name) if bot.plus_one else None
    signals = read_signals(activity, name, bot)
    if any(
        thread.commit == activity.pull.head and activity.reviewers.is_author(name, thread.author)
        for thread in activity.open_threads
    ):
        return Opinion("findings")
    asked = max(activity.times_asked(name), default=-math.inf)
    if (
        plus_one
        and plus_one > asked
        and _is_about_this_head(activity, name, bot, plus_one, signals)
    ):
        signals.append(Signal("clean", plus_one, "+1"))

    def last(meaning: str, since: float = -math.inf) -> Signal | None:
        found = (one for one in signals if one.meaning == meaning and one.time >= since)
        return max(found, key=lambda signal: signal.time, default=None)

    clean, findings = last("clean"), last("findings")
    passed_at = clean.time if clean else -math.inf
    # A summary that is edited after the findings does not withdraw them; a second review does.
    if findings and not (
        clean and findings.time < clean.time and (clean.is_review or findings.time < asked)
    ):
        return Opinion("findings")
    failed, finished = last("failed", asked), last("finished")
    ended_at = max([passed_at, *(one.time + 0.5 for one in (failed, finished) if one)])
    if last("running", ended_at):
        return Opinion("running", "is still reviewing")
    unread = last("unrecognised", passed_at)
    if unread and (clean or unread.is_review):
        return Opinion("findings", f"said what is not recognised: {unread.quote}")
    if clean:
        return Opinion("clean")
    if failed:
        return Opinion("failed", f"could not review: {failed.quote}")
    if unread:
        return Opinion("pending", f"said what is not recognised: {unread.quote}")
    if last("altered", asked):
        return Opinion("failed", "passed it in the description, which someone else edited last")
    if finished:
        return Opinion("pending", f"has finished, but gave no verdict: {finished.quote}")
    if untied := last("untied"):
        return Opinion("pending", f"named no commit in {untied.quote}")
    if plus_one and activity.arrival is None:
        return Opinion("pending", _undated(activity))
    if plus_one and plus_one > (activity.arrival or 0):
        return Opinion("pending", "gave a +1 that may be for an earlier head")
    return Opinion("pending")


def _is_about_this_head(
    activity: Activity, name: str, bot: Bot, plus_one: float, signals: list[Signal]
) -> bool:
    """A reaction names no commit, and one for the head before can land after a push."""
    arrival, is_author = activity.arrival, activity.reviewers.is_author
    if arrival is None or plus_one <= arrival:
        return False
    meanings = {signal.meaning for signal in signals}
    if meanings & {"running", "failed", "finished"}:
        return "finished" in meanings and "running" not in meanings
    comments = (one.comment for one in activity.comments if is_author(name, one.comment.author))
    if any(named_commit(bot, comment.body) for comment in comments):
        return False  # it names what it reviews, and has not named this head
    earlier = {push.commit for push in activity.heads[1:]}
    if not earlier:
        return True
    # Otherwise only the request for this head can have been waiting for an answer.
    answers = [
        review
        for review in activity.reviews
        if is_author(name, review.comment.author) and not review.is_reply
    ]
    if not earlier <= {review.commit for review in answers}:
        return False
    answered = max(epoch_seconds(review.comment.created_at) for review in answers)
    waiting = [time for time in activity.times_asked(name) if time >= answered]
    return bool(waiting) and arrival < min(waiting) < plus_one


def _by_review_states(activity: Activity, name: str) -> Opinion:
    """For a reviewer whose words are unknown: whatever it says is findings, and a +1 is clean."""
    is_author = activity.reviewers.is_author
    plus_one = _last_plus_one(activity, name)  # first, so that no finding before it is missed
    states = {
        review.state
        for review in activity.reviews
        if is_author(name, review.comment.author)
        and review.commit == activity.pull.head
        and not review.is_reply
    }
    if states & {"CHANGES_REQUESTED", "COMMENTED"}:
        return Opinion("findings")
    # Comments and reactions name no commit, so they count by their time. A tie is never clean.
    comments = [one.comment for one in activity.comments if is_author(name, one.comment.author)]
    if "APPROVED" in states and not comments:
        return Opinion("clean")
    if not comments and not plus_one:
        return Opinion("pending")
    if (arrival := activity.arrival) is None:
        return Opinion("pending", _undated(activity))
    if any(epoch_seconds(comment.created_at) >= arrival for comment in comments):
        return Opinion("findings")
    return Opinion("clean" if "APPROVED" in states or (plus_one or 0) > arrival else "pending")


def _last_plus_one(activity: Activity, name: str) -> float | None:
    is_author = activity.reviewers.is_author
    return max((time for who, time in activity.plus_ones if is_author(name, who)), default=None)


def _undated(activity: Activity) -> str:
    return f"has comments or reactions that cannot be dated: {pulls.no_arrival(activity.pull)}"
