import itertools

import pytest

from gitthreads.ledger import Ledger


@pytest.fixture
def ledger(repo):
    return Ledger.discover(repo.path)


@pytest.fixture
def find(ledger):
    """Record one finding for each class named, each in a thread of its own."""
    numbers = itertools.count(1)

    def record(*class_names, pr=1, date="2026-03-02", summary=None):
        for name in class_names:
            number = next(numbers)
            details = {"fix": "abc1234", "thread": f"T{number}", "date": date, "summary": summary}
            ledger.record(name, f"app.py:{number}", pr, **details)

    return record


@pytest.fixture
def sample():
    """A small ledger. Its rule is on line 6, and its hits on lines 12 to 14."""
    return """\
# Lessons

Café notes, kept as they are.

<!-- adb:checklist:begin -->
- `leak` — Close what you open — on error paths too.
<!-- adb:checklist:end -->

## Hits

<!-- adb:hits:begin -->
- `leak` `a.py:1` `abc1234` `PRRT_a` PR #7 2026-03-02 — Left `f` open
- `leak` `b.py` `abc1235` `PRRT_b-` PR #9 2026-03-09
- `race` `c d.py:3` `abc1236` `PRRT_c=` PR #9 2026-03-09 — Checked, then acted
<!-- adb:hits:end -->
"""
