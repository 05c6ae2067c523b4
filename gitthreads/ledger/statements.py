"""A ledger's rules as statements. Each cites the sites of its hits."""

import re
from collections import Counter

from gitthreads.knowledge.rule_terms import split_terms
from gitthreads.knowledge.statement import LEDGER, Reference, Statement, split_place
from gitthreads.ledger.file.entries import Rule
from gitthreads.ledger.file.grammar import LedgerDocument


def rules_in(document: LedgerDocument, path: str) -> list[Statement]:
    """The most hit comes first. Those that were retired have lapsed."""
    sites: dict[str, list[str]] = {}
    for hit in document.hits:
        sites.setdefault(hit.class_name, []).append(hit.site)
    retirements = Counter(Rule(one.class_name, one.text) for one in document.retired)
    retired = retirements.keys() - set(document.rules)
    rules = [
        statement_of(rule, path, sites.get(rule.class_name, []))._replace(
            state="lapsed" if rule in retired else "standing",
            times_restored=retirements[rule] - (rule in retired),
        )
        for rule in (*document.rules, *sorted(retired))
    ]
    return sorted(rules, key=lambda rule: -len(rule.citations))


def statement_of(rule: Rule, path: str, sites: list[str]) -> Statement:
    text, terms = split_terms(rule.text)
    return Statement(
        LEDGER,
        thread=LEDGER,
        path=path,
        id=rule.class_name,
        kind="rule",
        text=text,
        citations=tuple(map(_place, sites)),
        attributes={"sites": sites},
        scope=terms.scope,
        checks=terms.checks,
    )


def _place(site: str) -> Reference:
    """A site is `FILE` or `FILE:LINE`, and perhaps more words."""
    place = re.sub(r"(:[0-9]+(?:-[0-9]+)?)\D.*", r"\1", site).removeprefix("./")
    return Reference(*split_place(place))
