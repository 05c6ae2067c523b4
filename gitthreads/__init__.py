"""Investigations, waits and review lessons that outlive a conversation, kept in git."""

from typing import TYPE_CHECKING

from gitthreads.exports import lazy_exports as _lazy_exports

__version__ = "0.2.1"

__all__ = [
    "Action",
    "Answer",
    "Answers",
    "BranchDiff",
    "BranchVerification",
    "Citation",
    "CodeChange",
    "Commit",
    "CommitError",
    "ConstraintChange",
    "DoctorReport",
    "EarnedRule",
    "Entry",
    "FileError",
    "Finding",
    "Folded",
    "Found",
    "GitthreadsError",
    "Handoff",
    "Hit",
    "Hits",
    "InitResult",
    "Lint",
    "Listing",
    "LogEntry",
    "MergeBase",
    "NewException",
    "PredicateChange",
    "Problem",
    "Question",
    "Quote",
    "Reconciliation",
    "Redacted",
    "Redone",
    "Reference",
    "Results",
    "Rewrite",
    "RuleChange",
    "Site",
    "Statement",
    "Status",
    "StoppedCommit",
    "Store",
    "Summary",
    "Surface",
    "Thread",
    "ThreadDiff",
    "ThreadError",
    "Trial",
    "UsageError",
    "VerifyFinding",
    "Violation",
    "Wait",
    "Why",
    "allow_secrets",
]

if TYPE_CHECKING:
    from gitthreads.api import Store
    from gitthreads.branches.fold import Folded
    from gitthreads.branches.reconcile.run import Reconciliation
    from gitthreads.branches.redact.run import Redacted
    from gitthreads.branches.report.cited_code import CodeChange
    from gitthreads.branches.report.diff import BranchDiff, PredicateChange, RuleChange, ThreadDiff
    from gitthreads.branches.report.rule_changes import ConstraintChange, NewException
    from gitthreads.branches.report.verify import BranchVerification, Rewrite, VerifyFinding
    from gitthreads.briefing.handoff.prompt import Handoff
    from gitthreads.briefing.router import Action
    from gitthreads.briefing.surface import Surface
    from gitthreads.citations.citation import Citation
    from gitthreads.errors import CommitError, FileError, GitthreadsError, ThreadError, UsageError
    from gitthreads.git.merge_base import MergeBase
    from gitthreads.git.messages import Commit
    from gitthreads.knowledge.statement import Reference, Statement
    from gitthreads.model import Entry, Problem, Question, Results, Status, Summary, Thread, Wait
    from gitthreads.recall.answers import Answer, Answers, Quote
    from gitthreads.recall.search import Hit, Hits
    from gitthreads.recall.why import EarnedRule, Why
    from gitthreads.rules.lint import Lint
    from gitthreads.rules.redoing import Redone
    from gitthreads.rules.rule import Violation
    from gitthreads.rules.trial import StoppedCommit, Trial
    from gitthreads.secrets import allow_secrets
    from gitthreads.setup.checks.finding import Finding
    from gitthreads.setup.doctor import DoctorReport
    from gitthreads.setup.init import InitResult
    from gitthreads.site.result import Site
    from gitthreads.sources.found import Found
    from gitthreads.threads.filters import Listing
    from gitthreads.threads.log import LogEntry
else:
    # Resolved on first use: every command imports this package, and needs few of them.
    __getattr__ = _lazy_exports(
        __name__,
        {
            "api": "Store",
            "branches.fold": "Folded",
            "branches.reconcile.run": "Reconciliation",
            "branches.redact.run": "Redacted",
            "git.merge_base": "MergeBase",
            "branches.report.cited_code": "CodeChange",
            "branches.report.diff": "BranchDiff PredicateChange RuleChange ThreadDiff",
            "branches.report.rule_changes": "ConstraintChange NewException",
            "branches.report.verify": "BranchVerification Rewrite VerifyFinding",
            "briefing.handoff.prompt": "Handoff",
            "briefing.router": "Action",
            "briefing.surface": "Surface",
            "citations.citation": "Citation",
            "errors": "CommitError FileError GitthreadsError ThreadError UsageError",
            "git.messages": "Commit",
            "knowledge.statement": "Reference Statement",
            "model": "Entry Problem Question Results Status Summary Thread Wait",
            "recall.answers": "Answer Answers Quote",
            "recall.search": "Hit Hits",
            "recall.why": "EarnedRule Why",
            "rules.lint": "Lint",
            "rules.rule": "Violation",
            "rules.trial": "StoppedCommit Trial",
            "rules.redoing": "Redone",
            "setup.checks.finding": "Finding",
            "setup.doctor": "DoctorReport",
            "setup.init": "InitResult",
            "site.result": "Site",
            "secrets": "allow_secrets",
            "sources.found": "Found",
            "threads.filters": "Listing",
            "threads.log": "LogEntry",
        },
    )

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
