"""What the first page and the ledger's say, with the figures behind their charts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from gitthreads import times
from gitthreads.errors import GitthreadsError
from gitthreads.knowledge.statement import Statement
from gitthreads.ledger.analysis.counting import PullRequestStats
from gitthreads.ledger.analysis.report import Report
from gitthreads.ledger.file.entries import LedgerHit, Rule
from gitthreads.ledger.operations import Ledger
from gitthreads.ledger.statements import statement_of
from gitthreads.model import Problem, problem_of
from gitthreads.site.lists import is_within
from gitthreads.site.thread_page import StandingDecision, ThreadPage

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


class FirstPage:
    """`pages` and `decisions` come newest first."""

    def __init__(self, pages: Sequence[ThreadPage], decisions: Sequence[StandingDecision]) -> None:
        active = [page for page in pages if page.thread.active]
        waits = [(page, page.thread.wait) for page in active if page.thread.wait]
        waits.sort(key=lambda pair: due.timestamp() if (due := pair[1].deadline) else 0)
        self.active = len(active)
        self.quiet = sum(page.is_quiet for page in active)
        self.in_flight = [p for p in active if not p.thread.wait or p.brief.steps]
        self.overdue = [page for page, wait in waits if wait.overdue or wait.problem]
        self.waiting = [page for page, wait in waits if not (wait.overdue or wait.problem)]
        self.disagreements = [(page, one) for page in pages for one in page.brief.disagreements]
        self.asking = [page for page in pages if page.asks]
        self.questions = sum(len(page.asks) for page in self.asking)
        decided = [one for one in decisions if one.is_decided]
        self.decided = [one for one in decided if not one.statement.superseded_by]
        self.decided_this_week = sum(is_within(one, 7) for one in decided)
        self.activity = activity_chart(pages, times.now().date())


class LedgerPage:
    """A ledger that cannot be read gives a `problem`, and the other pages are still built."""

    def __init__(self, ledger: Ledger) -> None:
        self.report: Report | None = None
        self.problem: Problem | None = None
        self.hits: dict[str, list[LedgerHit]] = defaultdict(list)
        try:
            report = ledger.report()
            hits = ledger.hits() if report.stats.present else []
        except GitthreadsError as error:
            self.problem = problem_of(error, error.path or ledger.path)
            return
        self.report = report
        self.chart = findings_chart(report.pull_requests)
        for hit in sorted(hits, key=lambda hit: (hit.date, hit.pr), reverse=True):
            self.hits[hit.class_name].append(hit)
        listed = {row.rule.class_name for row in report.rules}
        listed |= {row.class_name for row in report.due}
        others = self.hits.keys() - listed
        self.other_classes = sorted(others, key=lambda name: (-len(self.hits[name]), name))

    @staticmethod
    def stated(rule: Rule) -> Statement:
        """With its scope and checks apart from its text."""
        return statement_of(rule, "", [])
