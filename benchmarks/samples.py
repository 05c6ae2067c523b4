"""Committed repositories of made-up threads. Each is built once, for all who time it."""

from pathlib import Path

import data
from measure import GITTHREADS, Checkout, settle


class Sample(Checkout):
    def __init__(self, folder: Path, kind: str, threads: int, entries: int = 4) -> None:
        super().__init__(folder / f"{kind}-{threads}x{entries}")
        self.kind, self.threads = kind, threads
        for item in data.items(threads, entries):
            path, text = data.WRITERS[kind](item)
            if item.number == 1:
                self.first_title = item.title
                (self.root / path).parent.mkdir(parents=True)
            (self.root / path).write_text(text)
        (self.root / "README.md").write_text("# Sample\n\nA project with made-up threads.\n")
        self.call("git", "init", "--quiet")
        if kind == "backlog":
            (self.root / "backlog" / "config.yml").write_text(data.BACKLOG_SETTINGS)
        else:
            self.call(GITTHREADS, "init")
            for number in data.waiting_numbers(threads):
                self.call(GITTHREADS, "trust", data.name_of(kind, number), "--yes")
        if kind == "kt":
            self.call(GITTHREADS, "index")
        self.commit()


class Samples:
    """`sizes` are the numbers of threads to time."""

    def __init__(self, folder: Path, sizes: list[int]) -> None:
        self.folder, self.sizes = folder, sorted(set(sizes))
        self._built: dict[tuple[str, int], Sample] = {}

    def get(self, kind: str, threads: int) -> Sample:
        if (kind, threads) not in self._built:
            self._built[kind, threads] = Sample(self.folder, kind, threads)
        return self._built[kind, threads]

    def warm(self, threads: int) -> Sample:
        """The markdown one, with its caches full."""
        sample = self.get("markdown", threads)
        settle(sample)
        fill_caches(sample)
        return sample


def fill_caches(checkout: Checkout) -> None:
    checkout.call(GITTHREADS, "list")
    checkout.call(GITTHREADS, "recall", data.SEARCH_WORD)
