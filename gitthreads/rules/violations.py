"""Judging some work by the rules, and saying what breaks them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gitthreads.knowledge.rule_terms import FORBID_COMMAND, REQUIRES
from gitthreads.knowledge.statement import Check, Statement
from gitthreads.rules.change import Breach, Work
from gitthreads.rules.checks import BREACHES
from gitthreads.rules.rule import Rule, origin_of
from gitthreads.text import one_line

_SHOWN = 5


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
