"""Recognising a redaction, so that a reader of an earlier commit does not quote the old text."""

import glob
from collections.abc import Iterable
from fnmatch import fnmatchcase

from gitthreads.knowledge.rule_terms import RuleTerms
from gitthreads.knowledge.statement import Statement
from gitthreads.secrets import REDACTED


def is_redaction(old: str, new: str) -> bool:
    """Whether the new text is the old one with some parts replaced by `REDACTED`."""
    pattern = "?*".join(map(glob.escape, new.split(REDACTED)))
    return REDACTED in new and old != new and fnmatchcase(old, pattern)


def redacted_rules(
    old: Iterable[Statement], new: Iterable[Statement]
) -> list[tuple[Statement, Statement]]:
    """Each rule that was redacted between two versions, before and after."""
    before, after = ({_parts(one): one for one in each if one.is_rule} for each in (old, new))
    gone = {parts: one for parts, one in before.items() if parts not in after}
    found = []
    for (place, wording), now in after.items():
        if REDACTED in wording and (place, wording) not in before:
            alike = (key for key in gone if key[0] == place and is_redaction(key[1], wording))
            if key := next(alike, None):
                found.append((gone.pop(key), now))
    return found


def _parts(rule: Statement) -> tuple[object, str]:
    """What a redaction leaves alone, and what it may change."""
    place = (rule.thread, rule.id if rule.kind == "rule" else rule.date)
    return place, f"{rule.text} {RuleTerms(rule.scope, rule.checks)}"
