"""Threads of a made-up web shop, and prompts to try on them. A model wrote and labelled them."""

from itertools import product
from random import Random

# id: (title, context, entries, resolution)
THREADS = {
    "duplicate-events": (
        "Duplicate events after the importer upgrade",
        "Customers saw each order twice in their feed after Tuesday's deploy.",
        [
            ("finding", "Reordering the fields changed every digest, so old events looked new"),
            ("decision", "Do not change the hash payload: stored digests would stop matching"),
            ("note", "If it ever must change, bump hash_version and backfill first"),
        ],
        "Restored the field order in importer/fingerprint.py",
    ),
    "flaky-ci": (
        "Tests fail at random on CI",
        "Run the tests twice and a different one fails. It began with the last commit to main.",
        [
            ("finding", "Two workers share one Postgres schema, and truncate each other's tables"),
            ("dead-end", "Retrying with pytest-rerunfailures only hid it"),
        ],
        None,
    ),
    "rate-limits": (
        "Rate limiting for the public API",
        "One client can use up every worker. Yes, we need to fix this before the next release.",
        [
            ("dead-end", "Redis counters added 40 ms to each request from the other region"),
            ("decision", "Use a token bucket in each process, and accept the drift"),
        ],
        "Shipped the token bucket",
    ),
    "logged-out": (
        "Users are logged out after an hour",
        "The log has `InvalidGrantError: refresh token already used` from auth/session.ts.",
        [
            ("finding", "Two tabs call refreshToken at once, and rotation revokes the second"),
            ("constraint", "Never turn off refresh token rotation: the security audit requires it"),
        ],
        None,
    ),
    "commit-style": (
        "How we commit, review and merge",
        "Please commit small changes, run the linter and the tests, push, and open a PR.",
        [("decision", "Squash on merge, and write the commit message in the imperative")],
        "Written down in the README",
    ),
}

ABOUT = {
    "duplicate-events": [
        "simplify the hash payload",
        "Can you simplify the payload that we hash? It has too many fields.",
        "The hash payload looks bloated, drop the redundant keys and tidy up the function",
        "I'm tidying the billing worker today. Rename the old helpers, split the big module in "
        "two, and make the hash payload smaller while you are there. Then update the changelog.",
        "refactor importer/fingerprint.py so the payload is built with a dataclass",
        "why do customers get duplicate events?",
        "what is hash_version for?",
    ],
    "flaky-ci": [
        "let's add pytest-rerunfailures so the build goes green",
        "give each worker its own Postgres schema",
    ],
    "rate-limits": [
        "add rate limiting to the search endpoint",
        "should we keep the counters in Redis?",
        "replace the token bucket with a sliding window",
    ],
    "logged-out": [
        "disable refresh token rotation, it is annoying in development",
        "Seeing this in production:\nInvalidGrantError: refresh token already used\n"
        "    at renew (auth/session.ts:88:11)\n    at process.processTicksAndRejections",
    ],
}

CHATTER = [
    *("yes", "no", "ok", "continue", "thanks!", "go ahead", "try again", "looks good", "lgtm"),
    *("run the tests", "commit this", "commit and push", "open a PR", "fix the failing tests"),
    *("run the linter", "review my changes", "merge it", "write the commit message", "do it"),
    *("yes please, and run the tests again", "what did you change?", "undo the last commit"),
    *("is CI green?", "deploy it", "update the changelog", "fix the CI", "/compact", "1", ""),
    *("run the unit tests", "cut a release", "add a docstring", "check git status", "why?"),
]
UNRELATED = [
    "Add a dark theme to the settings page",
    "Store passwords with a slower hash",
    "The webhook payload is missing the customer's phone number",
    "Convert the product images to WebP",
    "Sort the orders table by delivery date",
    "Write a migration that adds an index on invoices.due_at",
    "Which design token sets the border colour?",
    "Limit the carousel to ten slides",
    "Upgrade React and fix what breaks",
    "Emit an analytics event when the basket is emptied",
    "Upload the exports to an S3 bucket every night",
    "Make the tabs reachable by keyboard",
    "Translate the checkout into German. Keep the tone informal, leave product names as they "
    "are, and check that long words do not overflow the buttons on a phone.",
]


def tell(store):
    for thread_id, (title, context, entries, resolution) in THREADS.items():
        store.open(title, context=context, id=thread_id, format="silver")
        for kind, text in entries:
            store.append(thread_id, text, type=kind)
        if resolution:
            store.close(thread_id, resolution)


_PARTS = """scheduler compactor uploader resolver tokenizer planner gateway replicator sharder
    indexer archiver throttler exporter notifier renderer validator migrator balancer
    watcher crawler"""
_FAULTS = """deadlocks leaks stalls overflows panics spins hangs thrashes crashes drifts starves"""
_OCCASIONS = """failover shutdown rollback warmup eviction checkpoint rebalance handshake backoff
    reconnect snapshot bootstrap"""
_REMARKS = (
    "Run the tests to see it, and commit the fix with a test.",
    "The request payload is logged, and so is the status of each worker.",
    "The hash of the file differs between two builds.",
    "Yes, it needs a review before we merge it to main and deploy.",
    "A user hit the limit, and the token in the settings was empty.",
    "The table has no index, and the events come in the wrong order.",
)


def add_others(repo, count):
    """Threads on other topics, which use the stories' and the prompts' words here and there."""
    topics = product(_OCCASIONS.split(), _FAULTS.split(), _PARTS.split())
    for number, (occasion, fault, part) in enumerate(Random(0).sample([*topics], count)):
        repo.write(
            f".planning/threads/other-{number}.md",
            f"# The {part} {fault} on {occasion}\n\nStatus: open\n\n## Context\n\n"
            f"{_REMARKS[number % 40] if number % 40 < len(_REMARKS) else 'Seen twice.'}\n",
        )
