"""The review loop: from a bot's findings to resolved threads and ledger rules, through gh."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.github import GitHubError, IncompleteRead
    from gitthreads.review.loop import Begun, ReviewLoop
    from gitthreads.review.plan import Decision, Plan
    from gitthreads.review.request import Request
    from gitthreads.review.settle import Settlement
    from gitthreads.review.summary import Summary
    from gitthreads.review.threads import Findings, Remaining
    from gitthreads.review.verdict import Verdict

__all__ = [
    "Begun",
    "Decision",
    "Findings",
    "GitHubError",
    "IncompleteRead",
    "Plan",
    "Remaining",
    "Request",
    "ReviewLoop",
    "Settlement",
    "Summary",
    "Verdict",
]

if not TYPE_CHECKING:  # a type checker must still catch a misspelt name

    def __getattr__(name):
        if name in __all__:
            from importlib import import_module

            for module in ("github", "review.plan", "review.loop"):
                if found := getattr(import_module(f"gitthreads.{module}"), name, None):
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
