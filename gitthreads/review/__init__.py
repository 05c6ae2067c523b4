"""The review loop: from a bot's findings to resolved threads and ledger rules, through gh."""

from gitthreads.exports import lazy_exports

__all__ = ["Decision", "Plan", "ReviewLoop"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitthreads.review.loop import ReviewLoop
    from gitthreads.review.round.plan import Decision, Plan
else:
    __getattr__ = lazy_exports(__name__, {"loop": "ReviewLoop", "round.plan": "Decision Plan"})
