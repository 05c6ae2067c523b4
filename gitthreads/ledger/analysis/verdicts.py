"""Whether the rules work: each rule's hits before and after it was added."""

import os
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from gitthreads.git.clone import shallow_commits
from gitthreads.git.repository import Repository
from gitthreads.ledger.analysis.rule_history import LedgerVersion, RuleHistory, Span
from gitthreads.ledger.file.entries import LedgerHit, Retired, Rule, as_json
from gitthreads.ledger.file.grammar import LedgerDocument


class RuleOutcome(NamedTuple):
    """`commit` and `date` say when the rule was added, and are None until it is committed.

    `later_prs` counts the pull requests whose first hit, of any class, came while the rule applied.
    It and the hit counts are None when the history is missing, as in a shallow clone.
    """

    rule: Rule
    commit: str | None
    date: str | None
    before: int | None
    after: int | None
    later_prs: int | None
    retired: Retired | None

    @property
    def verdict(self) -> str:
        """`retired`, `unknown`, `recurring`, `holding`, or `untested` with no review since."""
        if self.retired:
            return "retired"
        if self.after is None:
            return "unknown"
        if self.after:
            return "recurring"
        return "holding" if self.later_prs else "untested"

    def to_json(self) -> dict[str, object]:
        fields = self._asdict()
        del fields["rule"], fields["retired"]
        retired = self.retired and {"date": self.retired.date, "reason": self.retired.reason}
        return {
            **as_json(self.rule._asdict()),
            **fields,
            "verdict": self.verdict,
            "retired": retired,
        }


def rule_outcomes(repository: Repository, path: str, document: LedgerDocument) -> list[RuleOutcome]:
    if not (document.rules or document.retired):
        return []
    history = RuleHistory(repository, path, document)
    shallow = shallow_commits(repository)
    by_class: dict[str, list[LedgerHit]] = defaultdict(list)
    for hit in document.hits:
        by_class[hit.class_name].append(hit)

    @cache
    def pull_requests(version: LedgerVersion) -> set[int]:
        return {hit.pr for hit in document.hits if hit.thread in version.threads}

    @cache
    def earlier_than(version: LedgerVersion) -> set[int]:
        """The pull requests that it has, and older ones whose hits were recorded late."""
        known = pull_requests(version)
        newest, day = max(known, default=0), version.date or ""
        return known | {hit.pr for hit in document.hits if hit.pr < newest and hit.date <= day}

    def outcome(rule: Rule, span: Span, retired: Retired | None = None) -> RuleOutcome:
        start, end = span
        if start.commit in shallow or os.path.isabs(path):
            return RuleOutcome(rule, None, None, None, None, None, retired)
        threads = {hit.thread for hit in by_class[rule.class_name]}
        if retired:
            threads &= set(retired.threads)
        earlier = earlier_than(start)
        # Code that was in review before the rule came says nothing about whether it works.
        old = {hit.thread for hit in by_class[rule.class_name] if hit.pr in earlier}
        before = len(threads & old)
        later = pull_requests(end) - earlier
        after = len(threads) - before
        return RuleOutcome(rule, start.commit, start.date, before, after, len(later), retired)

    active = [
        outcome(rule, (history.starts[rule.class_name], history.now)) for rule in document.rules
    ]
    return active + [
        outcome(Rule(old.class_name, old.text), history.span_of(old), old)
        for old in dict.fromkeys(document.retired)
    ]
