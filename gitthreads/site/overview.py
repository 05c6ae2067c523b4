"""What the first page says."""

from collections.abc import Sequence

from gitthreads import times
from gitthreads.site.charts import activity_chart
from gitthreads.site.lists import is_within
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
        self.asking = [page for page in pages if page.asks]
        self.questions = sum(len(page.asks) for page in self.asking)
        decided = [one for one in decisions if one.is_decided]
        self.decided = [one for one in decided if not one.statement.superseded_by]
        self.decided_this_week = sum(is_within(one, 7) for one in decided)
        self.activity = activity_chart(pages, times.now().date())
