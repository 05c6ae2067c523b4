"""What the first page says."""

from collections.abc import Sequence

from gitthreads import times
from gitthreads.site.charts import activity_chart
from gitthreads.site.thread_page import StandingDecision, ThreadPage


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
        current = [one for one in decisions if not one.statement.superseded_by]
        self.decided = [one for one in current if one.statement.kind != "dead-end"]
        self.decided_this_week = sum(
            times.days_since(one.statement.date) < 7 for one in self.decided if one.statement.date
        )
        self.activity = activity_chart(pages, times.now().date())
