"""The ledger's report, with the hits behind each class."""

from collections import defaultdict

from gitthreads.errors import GitthreadsError
from gitthreads.knowledge.statement import Statement
from gitthreads.ledger.analysis.report import Report
from gitthreads.ledger.file.entries import LedgerHit, Rule
from gitthreads.ledger.operations import Ledger
from gitthreads.ledger.statements import statement_of
from gitthreads.model import Problem, problem_of
from gitthreads.site.charts import findings_chart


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
