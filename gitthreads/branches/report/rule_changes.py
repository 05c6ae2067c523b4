"""The rules in threads that a branch adds, changes or retires, and the exceptions that it adds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.index.index import Index
from gitthreads.knowledge.redaction import redacted_rules
from gitthreads.knowledge.standing import statements_of
from gitthreads.knowledge.statement import Statement, replacements
from gitthreads.model import Thread
from gitthreads.rules import diffs
from gitthreads.rules.change import exception_in, only_new
from gitthreads.sources import threads


@dataclass(frozen=True)
class ConstraintChange:
    """`change` is added, changed, retired or removed. `was` is what a correction replaced."""

    change: str
    rule: Statement
    was: Statement | None = None
    reason: str | None = None

    def to_json(self) -> dict[str, object]:
        was = self.was and self.was.to_json()
        return {"change": self.change, **self.rule.to_json(), "was": was, "reason": self.reason}


@dataclass(frozen=True)
class NewException:
    """A line with `gitthreads:allow REASON`."""

    path: str
    line: int
    reason: str
    text: str


def constraint_changes(
    repository: Repository, pairs: Iterable[tuple[Thread | None, Thread | None]]
) -> Iterator[ConstraintChange]:
    successors = cache(lambda: Index(repository, threads).successors)
    for old, new in pairs:
        if old and new and replace(old, id=new.id, path=new.path) == new:
            continue
        now = statements_of(new) if new else []
        before = _rules(statements_of(old) if old else [])
        for was, rule in redacted_rules(before.values(), now):
            del before[was.id]
            before[rule.id] = rule
            if rule.stands:
                yield ConstraintChange("changed", rule, reason="redacted")
        added, latest = _rules(now), {one.id: one for one in now}
        added = {name: rule for name, rule in added.items() if name not in before}
        for name, was in before.items():
            if name not in latest:
                yield ConstraintChange("removed", was)
            elif not latest[name].stands:
                settling = replacements(latest[name], now)
                if corrections := [one for one in settling if added.pop(one.id, None)]:
                    yield from (ConstraintChange("changed", one, was) for one in corrections)
                else:
                    reason = settling[-1].text if settling else None
                    yield ConstraintChange("retired", latest[name], reason=reason)
            elif (was.scope, was.checks) != (latest[name].scope, latest[name].checks):
                yield ConstraintChange("changed", latest[name], was)
        by = successors().of(new.id, new.created) if new and added else None
        yield from (ConstraintChange("added", r._replace(superseded_by=by)) for r in added.values())


def new_exceptions(repository: Repository, base: str | None) -> list[NewException]:
    changes = only_new(diffs.since(TimedGit(repository, may_fetch=True), base))
    return [
        NewException(change.path, number, reason, text.strip())
        for change in changes
        for number, text in change.added
        if (reason := exception_in(text))
    ]


def _rules(statements: list[Statement]) -> dict[str, Statement]:
    """A dead end counts only if it has a check."""
    standing = (one for one in statements if one.is_rule and one.stands)
    return {one.id: one for one in standing if one.kind == "constraint" or one.checks}
