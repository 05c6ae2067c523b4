"""Time `ledger stats` on ledgers of several sizes."""

import os
import random

from measure import Checkout, Timing, take_turns
from report import Report
from samples import Samples

from gitthreads.ledger import Ledger, LedgerHit


def made_up_hits(count: int) -> list[LedgerHit]:
    rng = random.Random(count)
    return [
        LedgerHit(
            f"defect-class-{rng.randrange(300)}",
            f"src/module_{rng.randrange(900)}.py:{rng.randrange(1, 800)}",
            f"{rng.getrandbits(28):07x}",
            f"PRRT_kwDO{number:012d}",
            1 + number // 10,
            f"2026-{rng.randrange(1, 13):02d}-{rng.randrange(1, 29):02d}",
            "The error path returned early and left the file open",
        )
        for number in range(count)
    ]


def measure(samples: Samples, report: Report) -> None:
    os.environ.pop("ADB_PATTERN_LEDGER", None)  # never fill a real ledger
    row = {}
    for hits in (size * 10 for size in samples.sizes):
        checkout = Checkout(samples.folder / f"ledger-{hits}")
        checkout.call("git", "init", "--quiet")
        Ledger.discover(checkout.root).record_all(made_up_hits(hits))
        row[hits] = Timing(checkout, ("ledger", "stats"), f"hits\t{hits}\n")
    take_turns(*row.values())
    report.grid("ledger", "Hits in the ledger", {"`ledger stats`": row})
