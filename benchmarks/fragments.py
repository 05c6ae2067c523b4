"""Time the hooks and `list` with fragments waiting, against the same threads folded."""

import time
from collections import defaultdict

import data
from measure import GITTHREADS, Checkout, Timing, settle, take_turns
from report import Report
from samples import Samples, fill_caches

from gitthreads.formats.fragments.change import entry_values
from gitthreads.git.repository import Repository
from gitthreads.ledger.file.entries import LedgerHit
from gitthreads.model import Entry
from gitthreads.store.fragments.storage import new_fragment, write_fragment
from gitthreads.store.ledger_location import DEFAULT_PATH

THREADS = 1_000
COUNTS = (2_000, 8_000)
_PRINTS = {
    "hook warn": None,
    "hook prompt": "topic-1:",
    "hook session-start": "Active threads",
    "list": "topic-1",
}


def add_fragments(checkout: Checkout, count: int, threads: int = THREADS) -> None:
    """A fifth are hits, a fifth are for one thread, and the rest are spread over all."""
    checkout.call(GITTHREADS, "init", "--fragments")
    repository = Repository.discover(checkout.root)
    for number, item in enumerate(data.items(count, 1)):
        if number % 5 == 0:
            hit = LedgerHit(
                f"class-{number % 7}", "app.py", "abcdef1", f"T{number}", 1, "2026-01-01"
            )
            values, body = {"ledger": DEFAULT_PATH, "change": "hit"}, str(hit)
        else:
            name = data.name_of("markdown", 1 if number % 5 == 1 else number * 7 // 5 % threads + 1)
            moment = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1_767_225_600 + number * 60))
            entry = Entry(timestamp=moment, author="a", type="note", content=item.entries[0][2])
            values = {"thread": f".planning/threads/{name}.md", **entry_values(entry)}
            body = entry.content
        write_fragment(repository, new_fragment(values, body, []))
    checkout.commit()


def measure(samples: Samples, report: Report) -> None:
    sample, rows = samples.get("markdown", THREADS), defaultdict(dict)
    for count in COUNTS if samples.sizes[-1] > THREADS else COUNTS[:1]:
        waiting = sample.clone(f"waiting-{count}")
        add_fragments(waiting, count)
        folded = waiting.clone(f"folded-{count}")
        fold = Timing(folded, ("fold", "--commit"), "").run()
        settle(waiting, folded)
        folded.empty_cache()
        cold = [Timing(each, ("list",), "topic-1").run() for each in (waiting, folded)]
        rows["`list`, cache empty"][count] = f"{cold[0].ms:,.0f}: {cold[0].ms / cold[1].ms:.1f}×"
        fill_caches(waiting)
        fill_caches(folded)
        for name, prints in _PRINTS.items():
            words, event = tuple(name.split()), {"prompt": sample.first_title}
            before, after = (Timing(each, words, prints, event) for each in (waiting, folded))
            take_turns(before, after)
            times = before.multiple / after.multiple
            rows[f"`{name}`"][count] = f"{before.ms:,.0f}: {times:.1f}×"
        rows["`fold --commit`"][count] = fold
    report.grid("fragments", "Fragments", rows)
