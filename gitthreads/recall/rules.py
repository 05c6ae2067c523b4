"""The ledger's landed rules that bear on a question."""

from __future__ import annotations

from gitthreads.errors import GitthreadsError
from gitthreads.ledger.prompt import landed_rules
from gitthreads.recall.ranking.question import QuestionTerms
from gitthreads.recall.ranking.vocabulary import EVERYDAY_WORDS
from gitthreads.threads.store import ThreadStore

_SHOWN = 3


def matching_rules(store: ThreadStore, question: QuestionTerms) -> list[tuple[str, str]]:
    """The class and text of each, the best first. One everyday word is not a match."""
    try:
        _, rules = landed_rules(store.repository)
    except (GitthreadsError, OSError) as error:
        store.notify(f"the ledger's rules were not searched: {error}")
        return []
    if not rules:
        return []
    from gitthreads.secrets import mask

    found = [
        set(words) - {""} for words in question.read([f"{r.class_name} {r.text}" for r in rules])
    ]
    everyday = question.among(EVERYDAY_WORDS) if len(question.terms) > 1 else set()
    scores = [sum(0.5 if term in everyday else 1 for term in terms) for terms in found]
    enough = max(1, max(scores) * 0.6)
    best = sorted(zip(scores, rules, strict=True), key=lambda pair: -pair[0])[:_SHOWN]
    return [(rule.class_name, mask(rule.text)) for score, rule in best if score >= enough]
