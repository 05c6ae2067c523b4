"""Time `audit` as the number of cited entries grows. One in ten is out of date."""

from collections import defaultdict
from collections.abc import Iterator

from citations import path_of, put, source, thread
from measure import Checkout, Timing, settle, take_turns
from report import Report
from samples import Samples

_SIZES = (100, 1_000)


def history(entries: int) -> Iterator[str]:
    for at, edited in enumerate([None, *range(0, entries, 10)]):
        yield "commit refs/heads/main\n"
        yield f"committer b <b@example.invalid> {10**9 + at} +0000\ndata 0\n"
        if edited is None:
            for number in range(entries):
                yield put(path_of(number), source(number))
                closed = thread(number).replace("Status: open", "Status: resolved")
                yield put(f".planning/threads/topic-{number}.md", closed)
        else:
            yield put(path_of(edited), source(edited).replace("compute(3)", "other(3)"))


def measure(samples: Samples, report: Report) -> None:
    rows: dict[str, dict[int, Timing]] = defaultdict(dict)
    for size in _SIZES:
        checkout = Checkout(samples.folder / f"audit-{size}")
        checkout.import_history(history(size))
        settle(checkout)
        counted = f"{size // 10} recorded items"
        timings = {
            "`audit`": Timing(checkout, ("audit",), counted, status=1),
            "`hook session-start`, with its count": Timing(
                checkout, ("hook", "session-start"), counted
            ),
        }
        take_turns(*timings.values())
        for name, timing in timings.items():
            rows[name][size] = timing
    small, large = (rows["`audit`"][size].multiple for size in _SIZES)
    report.target("`audit`, ten times the entries", large / small, 10, "×")
    report.grid("audit", "Cited entries", rows)
