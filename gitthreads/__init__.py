"""Investigations, waits and review lessons that outlive a conversation, kept in git."""

from typing import TYPE_CHECKING

from gitthreads.exports import lazy_exports as _lazy_exports

__version__ = "0.3.1"

if TYPE_CHECKING:
    from gitthreads.api import Store as Store
    from gitthreads.audit.item import Item as Item
    from gitthreads.audit.queue import Audit as Audit
    from gitthreads.audit.usage import Usage as Usage, Use as Use
    from gitthreads.branches.fold import Folded as Folded
    from gitthreads.branches.reconcile.run import Reconciliation as Reconciliation
    from gitthreads.branches.redact.run import Redacted as Redacted
    from gitthreads.branches.report.cited_code import CodeChange as CodeChange
    from gitthreads.branches.report.diff import (
        BranchDiff as BranchDiff,
        PredicateChange as PredicateChange,
        RuleChange as RuleChange,
        ThreadDiff as ThreadDiff,
    )
    from gitthreads.branches.report.rule_changes import (
        ConstraintChange as ConstraintChange,
        NewException as NewException,
    )
    from gitthreads.branches.report.verify import (
        BranchVerification as BranchVerification,
        Rewrite as Rewrite,
        VerifyFinding as VerifyFinding,
    )
    from gitthreads.briefing.handoff.prompt import Handoff as Handoff
    from gitthreads.briefing.router import Action as Action
    from gitthreads.briefing.surface import Surface as Surface
    from gitthreads.citations.citation import Citation as Citation
    from gitthreads.errors import (
        CommitError as CommitError,
        FileError as FileError,
        GitthreadsError as GitthreadsError,
        ThreadError as ThreadError,
        UsageError as UsageError,
    )
    from gitthreads.git.merge_base import MergeBase as MergeBase
    from gitthreads.git.messages import Commit as Commit
    from gitthreads.knowledge.statement import Reference as Reference, Statement as Statement
    from gitthreads.model import (
        Entry as Entry,
        Problem as Problem,
        Question as Question,
        Results as Results,
        Status as Status,
        Summary as Summary,
        Thread as Thread,
        Wait as Wait,
    )
    from gitthreads.recall.answers import Answer as Answer, Answers as Answers, Quote as Quote
    from gitthreads.recall.search import Hit as Hit, Hits as Hits
    from gitthreads.recall.why import EarnedRule as EarnedRule, Why as Why
    from gitthreads.rules.lint import Lint as Lint
    from gitthreads.rules.redoing import Redone as Redone
    from gitthreads.rules.trial import StoppedCommit as StoppedCommit, Trial as Trial
    from gitthreads.rules.violations import Violation as Violation
    from gitthreads.secrets import allow_secrets as allow_secrets
    from gitthreads.setup.checks.finding import Finding as Finding
    from gitthreads.setup.doctor import DoctorReport as DoctorReport
    from gitthreads.setup.init import InitResult as InitResult
    from gitthreads.site.result import Site as Site
    from gitthreads.sources.found import Found as Found
    from gitthreads.store.links import Link as Link
    from gitthreads.threads.listing import Listing as Listing
    from gitthreads.threads.log import LogEntry as LogEntry
else:
    # Resolved on first use: every command imports this package, and needs few of them.
    __all__, __getattr__ = _lazy_exports(
        __name__,
        {
            "api": "Store",
            "audit.queue": "Audit",
            "audit.usage": "Usage Use",
            "audit.item": "Item",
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
            "rules.violations": "Violation",
            "rules.trial": "StoppedCommit Trial",
            "rules.redoing": "Redone",
            "setup.checks.finding": "Finding",
            "setup.doctor": "DoctorReport",
            "setup.init": "InitResult",
            "site.result": "Site",
            "secrets": "allow_secrets",
            "sources.found": "Found",
            "store.links": "Link",
            "threads.listing": "Listing",
            "threads.log": "LogEntry",
        },
    )

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
