"""`Rule`: a constraint, a dead end or a promoted rule, ready to judge some work."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitthreads.knowledge.patterns import Scope, scope_of
from gitthreads.knowledge.rule_terms import FORBID_COMMAND, REQUIRES, RuleTerms
from gitthreads.knowledge.statement import Check, Statement, joined
from gitthreads.rules.checks import BREACHES
from gitthreads.rules.work import Breach, Work
from gitthreads.store import paths
from gitthreads.text import one_line

# The path, the line, the cause and the next step.
Trouble = tuple[str, int | None, str, str | None]

_SHOWN = 5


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


class Violation(NamedTuple):
    """`text` is the line or command that breaks `check`. `line` is None where there is none."""

    rule: Statement
    check: Check
    path: str
    line: int | None
    text: str

    @property
    def place(self) -> str:
        return one_line(f"{self.path}:{self.line}" if self.line else self.path)

    @property
    def cause(self) -> str:
        name, value = self.check
        if name == REQUIRES:
            return f"it changed, and nothing in `{one_line(value)}` did"
        if not self.text:
            return "it must not be edited by hand"
        if name == FORBID_COMMAND:
            return f"runs `{one_line(self.text, 160)}`, which matches `{one_line(value, 100)}`"
        return f"adds `{one_line(self.text, 160)}`"

    def to_json(self) -> dict[str, object]:
        check = {"check": self.check[0], "value": self.check[1]}
        place = {"path": self.path, "line": self.line, "text": self.text}
        return {**place, **check, "rule": self.rule.to_json()}


def violations(rules: Iterable[Rule], work: Work) -> Iterator[Violation]:
    """A line that breaks two checks of one rule comes once."""
    for rule, scope in rules:
        found: dict[Breach, Check] = {}
        for name, value in rule.checks:
            for breach in BREACHES[name](value, scope, work):
                found.setdefault(breach, (name, value))
        for (path, line, text), check in found.items():
            yield Violation(rule, check, path, line or None, text)


def described(broken: Iterable[Violation]) -> str:
    """For an agent: the first few rules, where each came from, and the first few places."""
    by_rule: dict[str, list[Violation]] = {}
    for one in broken:
        rule = f"- {one_line(one.rule.text, 600)} ({origin_of(one.rule)})"
        by_rule.setdefault(rule, []).append(one)
    lines = []
    for rule, own in list(by_rule.items())[:_SHOWN]:
        places = (": ".join(filter(None, [one.place, one.cause])) for one in own[:_SHOWN])
        lines += [rule, *(f"  {place}" for place in places)]
        lines += [f"  and {len(own) - _SHOWN} more places"] if own[_SHOWN:] else []
    if len(by_rule) > _SHOWN:
        lines.append(f"And {len(by_rule) - _SHOWN} more rules.")
    return "\n".join(lines)


def origin_of(rule: Statement) -> str:
    """Such as `gateway entry 3, 2026-05-01`, or `review rule file-leak`."""
    if rule.kind == "rule":
        return joined(f"review rule {rule.id}", rule.store and f"of {rule.store}")
    kind = "dead end in " * (rule.kind == "dead-end")
    return joined(f"{kind}{one_line(rule.thread, 70)} {rule.name}", rule.date, *rule.caveats)
