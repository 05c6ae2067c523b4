"""Investigations, waits and review lessons that outlive a conversation, kept in git."""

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
    from gitthreads.errors import CommitError, FileError, GitthreadsError, ThreadError, UsageError
    from gitthreads.model import Entry, Problem, Status, Summary, Thread, Wait
    from gitthreads.recall.answers import Answer, Answers, Quote
    from gitthreads.recall.search import Hit, Hits
    from gitthreads.recall.why import EarnedRule, Why
    from gitthreads.site.build import Site
    from gitthreads.store.citations.citation import Citation
    from gitthreads.store.listing import Listing
    from gitthreads.store.log import LogEntry
    from gitthreads.store.write.secret_guard import allow_secrets
else:

    def __getattr__(name: str) -> object:
        # Resolved on first use: the prompt hook imports this package, and needs none of them.
        if name not in __all__:
            raise AttributeError(f"module 'gitthreads' has no attribute {name!r}")
        modules = {"Store": "api", "Listing": "store.listing"}
        modules |= {"Why": "recall.why", "EarnedRule": "recall.why"}
        modules["Citation"] = "store.citations.citation"
        modules |= dict.fromkeys(("Hit", "Hits"), "recall.search")
        modules |= dict.fromkeys(("Answer", "Answers", "Quote"), "recall.answers")
        modules |= {"allow_secrets": "store.write.secret_guard", "LogEntry": "store.log"}
        modules |= {
            "Redacted": "branches.redact.run",
            "Folded": "branches.fold",
            "Site": "site.build",
        }
        module = modules.get(name, "errors" if name.endswith("Error") else "model")
        return getattr(__import__(f"gitthreads.{module}", fromlist=[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
