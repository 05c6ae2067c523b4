"""What a bot's comments, checks and reviews mean, by its patterns in known.py."""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from gitthreads.github.checks import CommitCheck
from gitthreads.review.bots.activity import Activity, Review
from gitthreads.review.bots.known import Bot
from gitthreads.review.pulls import epoch_seconds
from gitthreads.text import one_line

_MEANINGS = ("running", "failed", "findings", "clean", "finished")  # the first to match wins


class Signal(NamedTuple):
    """Something that a bot said about the current head.

    `meaning` is one of `_MEANINGS`, `untied` (clean, but of no known commit), `altered` (clean, but
    edited by someone else) or `unrecognised`.
    """

    meaning: str
    time: float
    text: str
    is_review: bool = False

    @property
    def quote(self) -> str:
        visible = re.sub(r"(?s)<!--.*?-->|</?\w[^>\n]*>|\[![A-Z]+\]|[*#>|]", " ", self.text[:4000])
        return f'"{one_line(" ".join(visible.split()), 160)}"'


def read_signals(activity: Activity, name: str, bot: Bot) -> list[Signal]:
    """Oldest first. Reviews are read last, so that no finding from before a pass is missed."""
    head, is_author = activity.pull.head, activity.reviewers.is_author
    signals: list[Signal] = []
    for comment, edited_at in activity.comments:
        if is_author(name, comment.author):
            signals += _comment_signals(activity, bot, comment.body, epoch_seconds(edited_at))
    if summary := activity.summary_in_description(name):
        for one in _comment_signals(activity, bot, summary.body, epoch_seconds(summary.created_at)):
            # The pull request's author could type a pass there.
            is_doubtful = one.meaning == "clean" and not is_author(name, summary.author)
            signals.append(one._replace(meaning="altered") if is_doubtful else one)
    signals += [_check_signal(bot, check) for check in activity.checks_of(name)]
    for review in activity.reviews:
        if is_author(name, review.comment.author):
            signals += _review_signals(bot, review, head)
    return sorted(signals, key=lambda signal: signal.time)


def named_commit(bot: Bot, text: str) -> str | None:
    found = _search(bot.commit, text)
    return found[1].lower() if found and found[1] else None


def is_ignored(bot: Bot, text: str) -> bool:
    return bool(_search(bot.ignore, text)) and not _meaning(bot, text)


def _comment_signals(activity: Activity, bot: Bot, body: str, time: float) -> Iterator[Signal]:
    head = activity.pull.head
    sections = re.split(f"(?={bot.sections})", body) if bot.sections else [body]
    read = [(meaning, text) for text in sections if (meaning := _meaning(bot, text))]
    if not read and not _search(bot.ignore, body):
        read = [("unrecognised", body)]
    for meaning, text in read:
        if commit := named_commit(bot, text):
            if _is_head(commit, head):
                yield Signal(meaning, time, text)
        elif not bot.commit and re.search(rf"\b{head[:7]}[0-9a-f]*\b", text):
            yield Signal(meaning, time, text)
        elif activity.arrival is None:
            yield Signal("untied" if meaning == "clean" else "unrecognised", time, text)
        elif time >= activity.arrival:
            # It may be a late answer about the head before.
            yield Signal("untied" if meaning in ("clean", "finished") else meaning, time, text)


def _check_signal(bot: Bot, check: CommitCheck) -> Signal:
    text = check.output or f"{check.name}: {check.outcome.lower()}"
    if check.finished_at is None:
        return Signal("running", math.inf, text)
    meaning = _meaning(bot, check.output)
    if meaning in (None, "clean", "finished") and not check.passed:
        meaning = "failed"
    elif meaning is None and check.outcome == "SUCCESS" and bot.passing_check:
        meaning = "clean"
    return Signal(meaning or "finished", epoch_seconds(check.finished_at), text)


def _review_signals(bot: Bot, review: Review, head: str) -> Iterator[Signal]:
    body = review.comment.body
    commit = named_commit(bot, body) or review.commit or ""
    if not _is_head(commit, head) or review.is_reply or review.state in ("PENDING", "DISMISSED"):
        return
    meaning = _meaning(bot, body)
    if review.starts_threads or review.state == "CHANGES_REQUESTED":
        meaning = "findings"
    elif review.state == "APPROVED" and meaning != "findings":
        meaning = "clean"
    if meaning or not _search(bot.ignore, body):
        time = epoch_seconds(review.comment.created_at)
        yield Signal(meaning or "unrecognised", time, body, is_review=True)


def _is_head(commit: str, head: str) -> bool:
    return len(commit) >= 7 and head.startswith(commit)


def _meaning(bot: Bot, text: str) -> str | None:
    return next((name for name in _MEANINGS if _search(getattr(bot, name), text)), None)


def _search(pattern: str, text: str) -> re.Match[str] | None:
    if not pattern:
        return None
    # A pattern that is anchored at the start may come after the bot's hidden markers.
    versions = (text, re.sub(r"\A(\s*<!--[^>]*-->)+\s*", "", text))
    return next(
        filter(None, (re.search(pattern, one, re.I | re.M | re.S) for one in versions)), None
    )
