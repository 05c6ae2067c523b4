"""A status hides its thread only if it says that the work has ended."""

import pytest

ENDED = [
    *("Done", "**Done.**", "✅ Shipped", "Closed — 2026-05-28", "Closed 28 May 2026"),
    *("Done in #12", "superseded by [[other]]", "Closed (not a bug)", "Closed as a duplicate"),
    *("shipped (kept up; no public API)", "Complete (3/3)", "resolved; was Done when CI is green"),
]
NOT_ENDED = [
    *("Done when CI is green", "Complete the migration first", "Shipped? no", "Done?", "Done: no"),
    *("Done, pending review", "Done (once it is merged)", "Shipped, but not verified", "[ ] Done"),
    *("Complete: 40%", "Done 3 of 5", "~~Done~~", "Done by Friday", "resolved | open"),
    *(
        "Closed beta starts soon",
        "**Done** if the tests pass",
        "Done on staging, not in production",
    ),
]


@pytest.mark.parametrize("status", ENDED + NOT_ENDED)
def test_status(repo, store, status):
    repo.write(".planning/threads/t.md", f"# T\n\nStatus: {status}\n\n## Context\n\nc\n")
    assert store.get("t").active == (status in NOT_ENDED)
    if status in NOT_ENDED:
        assert not store.close("t", "Over").active
    assert store.reopen("t", "Again").active
