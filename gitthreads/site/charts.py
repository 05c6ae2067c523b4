"""The figures behind the two bar charts. A template draws them."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from gitthreads.ledger.analysis.counting import PullRequestStats
from gitthreads.site.thread_page import ThreadPage

_DAYS = 28
_PULL_REQUESTS = 40


class Bar(NamedTuple):
    """`part` is the share of `total` that is drawn in the strong colour."""

    label: str
    total: int
    part: int


class Chart(NamedTuple):
    caption: str
    bars: list[Bar]
    part_name: str
    rest_name: str

    @property
    def top(self) -> int:
        """Even, so that the middle line is a whole number."""
        most = max(1, *(bar.total for bar in self.bars))
        return most + most % 2


def activity_chart(pages: Sequence[ThreadPage], today: date) -> Chart | None:
    """The last four weeks; or if those were quiet, the four up to the last activity."""
    updates = [
        (date.fromisoformat(day), is_decision)
        for page in pages
        for day, is_decision in _updates(page)
        if day
    ]
    ages = [((today - day).days, is_decision) for day, is_decision in updates]
    # A writer in another time zone may be a day ahead.
    ages = [(max(age, 0), is_decision) for age, is_decision in ages if age >= -1]
    if not ages:
        return None
    newest = min(age for age, _ in ages)
    start = 0 if newest < _DAYS else newest
    totals = Counter(age for age, _ in ages)
    decisions = Counter(age for age, is_decision in ages if is_decision)
    bars = []
    for age in reversed(range(start, start + _DAYS)):
        day = today - timedelta(days=min(age, today.toordinal() - 1))
        bars.append(Bar(f"{day.day} {day:%b}", totals[age], decisions[age]))
    caption = f"Updates by day, up to {day.day} {day:%b %Y}" if start else "Updates by day"
    return Chart(caption, bars, "Decisions", "Other updates")


def findings_chart(pull_requests: Sequence[PullRequestStats]) -> Chart | None:
    rows = pull_requests[-_PULL_REQUESTS:]
    bars = [Bar(f"#{row.pr}", row.hits, row.new_classes) for row in rows]
    caption = "Findings by pull request"
    if len(rows) < len(pull_requests):
        caption += f", the last {len(rows)} of {len(pull_requests)}"
    return Chart(caption, bars, "First of their class", "Seen before") if bars else None


def _updates(page: ThreadPage) -> list[tuple[str | None, bool]]:
    """Each entry, and the day of opening or of a change by hand if it has no entry."""
    entries = [
        (event.entry.date, event.statement.kind in ("decision", "constraint"))
        for event in page.timeline
        if not event.statement.is_bookkeeping
    ]
    days = {page.thread.created, page.thread.updated} - {day for day, _ in entries}
    return entries + [(day, False) for day in days]
