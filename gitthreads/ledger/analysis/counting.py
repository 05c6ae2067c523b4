"""Every figure, derived from the hits: the file holds no counter, so merges cannot skew one."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from gitthreads.config.agents_toml import Threshold
from gitthreads.ledger.file.entries import LedgerHit
from gitthreads.ledger.file.grammar import LedgerDocument


class ClassCount(NamedTuple):
    """`new_hits` counts the hits since the class's rule was retired, or all if it never was."""

    class_name: str
    hits: int
    new_hits: int
    promoted: bool


class PullRequestStats(NamedTuple):
    pr: int
    hits: int
    recurring: int
    new_classes: int


class Stats(NamedTuple):
    """`recurring` counts the hits in classes at or over the threshold."""

    present: bool
    hits: int
    classes: int
    recurring: int
    promoted: int
    threshold: Threshold
    pr: PullRequestStats | None

    def to_json(self) -> dict[str, object]:
        """The counts of an absent ledger are None, not 0."""

        def counted(**counts: int) -> dict[str, int | None]:
            return {key: count if self.present else None for key, count in counts.items()}

        figures = {
            "ledger": "present" if self.present else "absent",
            **counted(hits=self.hits, classes=self.classes),
            **counted(recurring=self.recurring, promoted=self.promoted),
            **self.threshold.to_json(),
        }
        if pr := self.pr:
            figures |= counted(
                pr_hits=pr.hits, pr_recurring=pr.recurring, pr_new_classes=pr.new_classes
            )
        return figures


def count_classes(document: LedgerDocument) -> list[ClassCount]:
    """Each class that has a hit, by count and then by name."""
    totals = Counter(hit.class_name for hit in document.hits)
    retired_hits = {(old.class_name, thread) for old in document.retired for thread in old.threads}
    old_hits = Counter(
        hit.class_name
        for hit in document.hits
        if retired_hits and (hit.class_name, hit.thread) in retired_hits
    )
    promoted = {rule.class_name for rule in document.rules}
    return [
        ClassCount(name, hits, hits - old_hits[name], name in promoted)
        for name, hits in sorted(totals.items(), key=lambda item: (-item[1], item[0]))
    ]


def count_class(document: LedgerDocument, name: str) -> ClassCount:
    unseen = ClassCount(name, 0, 0, any(rule.class_name == name for rule in document.rules))
    return next((row for row in count_classes(document) if row.class_name == name), unseen)


def count_due(document: LedgerDocument, threshold: int) -> list[ClassCount]:
    return [
        row for row in count_classes(document) if row.new_hits >= threshold and not row.promoted
    ]


def first_hits(hits: Sequence[LedgerHit]) -> list[LedgerHit]:
    """The earliest hit of each class."""
    earliest: dict[str, LedgerHit] = {}
    for hit in hits:  # by date, because merges reorder lines; on one day, the first line
        if hit.date < earliest.setdefault(hit.class_name, hit).date:
            earliest[hit.class_name] = hit
    return list(earliest.values())


def count_pull_requests(hits: Sequence[LedgerHit], threshold: int) -> list[PullRequestStats]:
    """Each pull request that has a hit, by number."""
    totals = Counter(hit.class_name for hit in hits)
    recurring = Counter(hit.pr for hit in hits if totals[hit.class_name] >= threshold)
    new_classes = Counter(hit.pr for hit in first_hits(hits))
    return [
        PullRequestStats(pr, count, recurring[pr], new_classes[pr])
        for pr, count in sorted(Counter(hit.pr for hit in hits).items())
    ]


def count_stats(document: LedgerDocument | None, threshold: Threshold, pr: int | None) -> Stats:
    hits = document.hits if document else []
    totals = Counter(hit.class_name for hit in hits)
    of_pr = None
    if pr is not None:
        rows = count_pull_requests(hits, threshold.value)
        of_pr = next((row for row in rows if row.pr == pr), PullRequestStats(pr, 0, 0, 0))
    return Stats(
        present=document is not None,
        hits=len(hits),
        classes=len(totals),
        recurring=sum(count for count in totals.values() if count >= threshold.value),
        promoted=len(document.rules) if document else 0,
        threshold=threshold,
        pr=of_pr,
    )
