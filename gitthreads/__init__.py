"""Investigations, waits and review lessons that outlive a conversation, kept in git."""

from gitthreads.exports import lazy_exports as _lazy_exports

__version__ = "0.2.1"
__all__ = [
    "Answer",
    "Answers",
    "Citation",
    "CommitError",
    "EarnedRule",
    "Entry",
    "FileError",
    "Folded",
    "GitthreadsError",
    "Hit",
    "Hits",
    "Listing",
    "LogEntry",
    "Problem",
    "Quote",
    "Redacted",
    "Site",
    "Status",
    "Store",
    "Summary",
    "Thread",
    "ThreadError",
    "UsageError",
    "Wait",
    "Why",
    "allow_secrets",
]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.api import Store
    from gitthreads.branches.fold import Folded
    from gitthreads.branches.redact.run import Redacted
    from gitthreads.citations.citation import Citation
    from gitthreads.errors import CommitError, FileError, GitthreadsError, ThreadError, UsageError
    from gitthreads.model import Entry, Problem, Status, Summary, Thread, Wait
    from gitthreads.recall.answers import Answer, Answers, Quote
    from gitthreads.recall.search import Hit, Hits
    from gitthreads.recall.why import EarnedRule, Why
    from gitthreads.secrets import allow_secrets
    from gitthreads.site.build import Site
    from gitthreads.threads.listing import Listing
    from gitthreads.threads.log import LogEntry
else:
    # Resolved on first use: the prompt hook imports this package, and needs none of them.
    __getattr__ = _lazy_exports(
        __name__,
        {
            "api": "Store",
            "branches.fold": "Folded",
            "branches.redact.run": "Redacted",
            "errors": "CommitError FileError GitthreadsError ThreadError UsageError",
            "model": "Entry Problem Status Summary Thread Wait",
            "recall.answers": "Answer Answers Quote",
            "recall.search": "Hit Hits",
            "recall.why": "EarnedRule Why",
            "site.build": "Site",
            "citations.citation": "Citation",
            "threads.listing": "Listing",
            "threads.log": "LogEntry",
            "secrets": "allow_secrets",
        },
    )

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
