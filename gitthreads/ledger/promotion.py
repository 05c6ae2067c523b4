"""Whether a class may get a rule or lose one, and which class a misspelt name means."""

from collections.abc import Collection
from difflib import get_close_matches

from gitthreads.config.agents_toml import Threshold
from gitthreads.ledger import errors
from gitthreads.ledger.analysis import counting
from gitthreads.ledger.file import entries
from gitthreads.ledger.file.entries import Rule
from gitthreads.ledger.file.grammar import LedgerDocument
from gitthreads.text import plural


def require_due(document: LedgerDocument, rule: Rule, needed: Threshold) -> None:
    name = rule.class_name
    row = counting.count_class(document, name)
    if row.promoted:
        hint = "reword it in the file, or drop it with `gitthreads ledger retire`"
        raise errors.AlreadyPromotedError(f"{name} already has a rule", hint=hint)
    if row.new_hits < needed.value:
        since = " since its rule was retired" if row.new_hits < row.hits else ""
        raise errors.BelowThresholdError(
            f"{name} has {plural(row.new_hits, 'hit')}{since}, "
            f"and the threshold is {needed.value} (from {needed.source})",
            hint=did_you_mean(name, {hit.class_name for hit in document.hits})
            or "`gitthreads ledger due` lists what is due",
        )
    if (size := entries.checklist_size([*document.rules, rule])) > entries.PROMPT_BUDGET:
        raise errors.RefusedValueError(
            f"this rule would take the checklist to {size:,} bytes, "
            f"over the prompt budget of {entries.PROMPT_BUDGET:,}",
            hint="shorten it, or drop another with `gitthreads ledger retire`",
        )


def rule_for(document: LedgerDocument, name: str) -> Rule:
    rules = {rule.class_name: rule for rule in document.rules}
    if name not in rules:
        hint = did_you_mean(name, rules) or "`gitthreads ledger checklist` lists the rules"
        raise errors.RefusedValueError(f"{name} has no rule to retire", hint=hint)
    return rules[name]


def did_you_mean(name: str, known: Collection[str]) -> str | None:
    if name in known or not known:
        return None
    names = sorted(known)
    reordered = [other for other in names if sorted(other.split("-")) == sorted(name.split("-"))]
    similar = reordered or get_close_matches(name, names, cutoff=0.8)
    return f"did you mean {' or '.join(similar)}?" if similar else None
