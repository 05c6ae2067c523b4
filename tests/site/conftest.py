import pytest

from gitthreads.ledger import Ledger
from gitthreads.waits import Waits


@pytest.fixture
def project(repo, store, built_once):
    """Something for every part of every page."""
    built_once("site", lambda: fill(repo, store), repo.path)
    return store


def fill(repo, store):
    repo.write("infra/lb.tf", "idle_timeout = 30\n")
    repo.write("src/api/limits.py", "BURST = 10\n")
    repo.commit_all()
    store.open("Uploads time out", id="uploads", tags=["infra"], context="Seen at the café.")
    store.append("uploads", "Keep the timeout.", type="decision", files=["infra/lb.tf:1"])
    store.append("uploads", "The proxy is at fault.", type="finding")
    store.append("uploads", "It is the **balancer**.", corrects=2, author="reviewer")
    store.append("uploads", "It is the client.", corrects=2)
    asked = store.append("uploads", "How large?", type="question").questions[0]
    store.append("uploads", "Two gigabytes.", answers=asked.id)
    store.append("uploads", "Try chunks.", type="next")
    store.open("Rate limits", format="kt", context="Follows [[uploads]].", tags=["api"])
    store.append("KT-001", "Never raise it.", type="constraint", files=["src/api/limits.py:1"])
    store.close("KT-001", "A token bucket.")
    Waits(store).add("Load test", "sizes", predicate="touch ran", expected_by="2h", probe=False)
    waiting = repo.path / store.get("Load test").path
    due = store.get("Load test").wait.expected_by
    waiting.write_text(waiting.read_text().replace(due, "2020-01-01T00:00:00Z"))
    ledger = Ledger(store.repository)
    for pr in (1, 2, 3):
        ledger.record(
            "no-timeout", "src/api/limits.py", pr, thread=f"A{pr}", summary=f"Hangs in call {pr}"
        )
        ledger.record("open-file", "infra/lb.tf", pr, thread=f"B{pr}")
    ledger.promote("no-timeout", "Give every call a timeout.")
    repo.write("infra/lb.tf", "idle_timeout = 120\n")
