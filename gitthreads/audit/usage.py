"""`audit --usage`: what the receipts say of each statement."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from gitthreads.audit.memory import Memory
from gitthreads.audit.receipts import DELIVERIES, HELD, STOPS, read_receipts
from gitthreads.knowledge.statement import BINDING, Statement
from gitthreads.rules.rulebook import read_rulebook
from gitthreads.sources import registry, threads
from gitthreads.threads.store import ThreadStore


@dataclass(frozen=True)
class Use:
    """`statement` is None for one that is not here now, or is a commit's.

    `stopped_in` counts conversations, and `not_again` those of them where it stopped only once.
    """

    thread: str
    id: str
    statement: Statement | None
    delivered: dict[str, int]
    stopped: dict[str, int]
    held: int
    stopped_in: int
    not_again: int


@dataclass(frozen=True)
class Usage:
    """`characters` is the average of the `conversations` in which a hook said something."""

    since: str | None
    conversations: int
    characters: int
    used: list[Use]
    unused: list[Statement]

    def to_json(self) -> dict[str, object]:
        used = [
            vars(one) | {"statement": one.statement and one.statement.to_json()}
            for one in self.used
        ]
        return vars(self) | {"used": used, "unused": [one.to_json() for one in self.unused]}


def usage(store: ThreadStore) -> Usage:
    """What hooks delivered and stopped in this clone, the most useful first."""
    receipts = list(read_receipts(store.repository))
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    stops: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    sizes: Counter[str] = Counter()
    for receipt in receipts:
        if receipt.conversation:
            sizes[receipt.conversation] += receipt.characters
        for thread, name in receipt.statements:
            counts[thread, name][receipt.what] += 1
            if receipt.what in STOPS and receipt.conversation:
                stops[thread, name][receipt.conversation] += 1
    index = store.index(threads, registry.documents)
    memory, rules = Memory(index, None), [rule.statement for rule in read_rulebook(index).rules]
    documents = index.statements(index.records(registry.documents))
    known = {(one.thread, one.id): one for one in (*documents, *rules, *memory.said)}
    used = [
        Use(
            *key,
            known.get(key),
            {what: own[what] for what in DELIVERIES if own[what]},
            {what: own[what] for what in STOPS if own[what]},
            own[HELD],
            len(stops[key]),
            [*stops[key].values()].count(1),
        )
        for key, own in counts.items()
    ]
    used.sort(key=lambda u: (-sum(u.stopped.values()), -u.held, -sum(u.delivered.values())))
    binding = {(s.thread, s.id): s for s in (*rules, *memory.live) if s.rank <= BINDING}
    unused = [one for key, one in binding.items() if key not in counts and receipts]
    average = round(sizes.total() / max(1, len(sizes)))
    return Usage(receipts[0].day if receipts else None, len(sizes), average, used, unused)
