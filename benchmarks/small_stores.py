"""The stores and prompts of small_stores.txt."""

import subprocess
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from gitthreads import Store


@dataclass
class SmallStore:
    """`paraphrases` has the id of the thread that answers each."""

    name: str
    threads: dict[str, list[str]] = field(default_factory=dict)
    paraphrases: dict[str, str] = field(default_factory=dict)
    near_misses: list[str] = field(default_factory=list)

    def write(self, root: Path) -> Store:
        subprocess.run(["git", "init", "--quiet", root], check=True)
        store = Store.discover(root)
        for thread_id, (title, context, *entries) in self.threads.items():
            store.open(title, context=context, id=thread_id)
            for entry in entries:
                kind, text = entry.split(": ", 1)
                store.append(thread_id, text, type=kind)
        return store


def merged(stores: list[SmallStore]) -> SmallStore:
    whole = SmallStore("all in one")
    for store in stores:
        whole.threads |= store.threads
        whole.paraphrases |= store.paraphrases
        whole.near_misses += store.near_misses
    return whole


def read_small_stores() -> list[SmallStore]:
    stores: list[SmallStore] = []
    numbers = count(1)
    for line in Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines():
        if line.startswith("= "):
            stores.append(SmallStore(line[2:]))
        elif line.startswith("+ "):
            stores[-1].paraphrases[line[2:]] = next(reversed(stores[-1].threads))
        elif line.startswith("- "):
            stores[-1].near_misses.append(line[2:])
        elif line and not line.startswith("#"):
            stores[-1].threads[f"topic-{next(numbers)}"] = line.split(" | ")
    return stores
