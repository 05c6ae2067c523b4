"""`Rule`: a constraint, a dead end or a promoted rule, ready to judge some work."""

from typing import NamedTuple

from gitthreads.knowledge.patterns import Scope, scope_of
from gitthreads.knowledge.rule_terms import RuleTerms
from gitthreads.knowledge.statement import Statement, joined
from gitthreads.store import paths
from gitthreads.text import one_line

# The path, the line, the cause and the next step.
Trouble = tuple[str, int | None, str, str | None]


class Rule(NamedTuple):
    statement: Statement
    scope: Scope

    @classmethod
    def of(cls, statement: Statement) -> "Rule":
        """It raises UsageError for a bad glob or pattern. A package's rule stays in the package."""
        RuleTerms(statement.scope, statement.checks).validate()
        package = paths.is_thread_path(statement.path) and paths.package_of(statement.path)
        return cls(statement, scope_of(statement.scope or [f"/{package}/"] * bool(package)))


class Rulebook(NamedTuple):
    """`unlanded` counts the rules in the work tree that do not bind."""

    rules: list[Rule]
    unlanded: int
    troubles: list[Trouble]

    @property
    def ids(self) -> set[tuple[str, str]]:
        """The path and id of each rule."""
        return {(rule.path, rule.id) for rule, _ in self.rules}

    @property
    def promoted(self) -> list[tuple[str, str]]:
        """The class and text of each rule of this repository's ledger, the most hit first."""
        own = (rule for rule, _ in self.rules if rule.kind == "rule" and not rule.store)
        ranked = sorted(own, key=lambda rule: -len(rule.citations))
        return [(rule.id, RuleTerms(rule.scope, rule.checks).after(rule.text)) for rule in ranked]

    @property
    def checked(self) -> list[Rule]:
        return [rule for rule in self.rules if rule.statement.checks]


def origin_of(rule: Statement) -> str:
    """Such as `gateway entry 3, 2026-05-01`, or `review rule file-leak`."""
    if rule.kind == "rule":
        return joined(f"review rule {rule.id}", rule.store and f"of {rule.store}")
    kind = "dead end in " * (rule.kind == "dead-end")
    return joined(f"{kind}{one_line(rule.thread, 70)} {rule.name}", rule.date, *rule.caveats)
