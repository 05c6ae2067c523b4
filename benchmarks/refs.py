"""Time `open --format kt` among many branches, each with a thread of its own."""

from measure import Checkout, Timing, settle, take_turns
from report import Report
from samples import Samples

THREADS = 100


def commit(branch: str, numbers: range, parent: str = "") -> str:
    """A commit for `git fast-import` that adds these KT threads."""
    lines = [f"commit refs/heads/{branch}", "committer b <b@example.invalid> 0 +0000", "data 0"]
    lines += [f"from refs/heads/{parent}"] if parent else []
    for number in numbers:
        thread = f'{{"id": "KT-{number:03d}", "title": "T", "status": "open", "entries": []}}'
        path = f".aether/data/threads/KT-{number:03d}.json"
        lines += [f"M 100644 inline {path}", f"data {len(thread)}", thread]
    return "\n".join([*lines, "", ""])


def measure(samples: Samples, report: Report) -> None:
    first, later, words = {}, {}, ("open", "Topic {run}", "--format=kt")
    for branches in samples.sizes:
        last = THREADS + branches
        history = [commit("main", range(1, THREADS + 1))]
        history += [commit(f"b{n}", range(n, n + 1), "main") for n in range(THREADS + 1, last + 1)]
        checkout = Checkout(samples.folder / f"branches-{branches}")
        checkout.import_history(history)
        settle(checkout)
        first[branches] = Timing(checkout, words, f"KT-{last + 1}\n").run()
        later[branches] = Timing(checkout, words, "KT-")
        take_turns(later[branches])
    report.grid(
        "branches", "Branches", {"the first `open --format kt`": first, "later ones": later}
    )
