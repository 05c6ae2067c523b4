"""`Item`: one thing to check, with its evidence and the commands that settle it."""

from dataclasses import dataclass, field

from gitthreads.knowledge.statement import Statement, joined
from gitthreads.model import short_hash
from gitthreads.text import one_line, shell_word

KEEP, REWORD, RETIRE, DONE = "keep", "reword", "retire", "done"
RETIRE_FIRST, RETIRE_SECOND = "retire-1", "retire-2"
# Confirming these kinds is what keeps them. The others are kept by their item's id.
CONFIRMED = ("code", "step", "conflict")


@dataclass(frozen=True)
class Item:
    """`kind` is conflict, code, rule, step, path or idle. A conflict has two statements.

    `finding` is what was found, without anything that time alone changes.
    """

    kind: str
    statements: list[Statement]
    summary: str
    evidence: list[str] = field(default_factory=list)
    finding: str = ""

    @property
    def id(self) -> str:
        names = (f"{one.path} {one.id}" for one in self.statements)
        return "a" + short_hash(" ".join([self.kind, *names, self.finding]))[:7]

    @property
    def is_in_a_thread(self) -> bool:
        return not self.statements[-1].origin and self.statements[-1].kind != "rule"

    @property
    def commands(self) -> dict[str, str]:
        """By the action that each takes."""
        last, found = self.statements[-1], {KEEP: f"audit --keep {self.id}"}
        thread, name = _address(last)
        if self.kind in CONFIRMED:
            found[KEEP] = f"append {thread} --confirms {name}"
        if self.kind == "idle":
            found[DONE] = f"close {thread} --resolution TEXT"
        elif self.kind == "conflict":
            for action, one in zip((RETIRE_FIRST, RETIRE_SECOND), self.statements, strict=True):
                found[action] = "retire " + " ".join(_address(one))
        elif self.is_in_a_thread:
            found[REWORD] = f"append {thread} TEXT --corrects {name}"
            if self.kind == "rule":
                found[REWORD] += " --applies-to GLOB"
            if last.kind != "resolution":
                found[RETIRE] = f"retire {thread} {name}"
            if last.kind == "next":
                found[DONE] = f"append {thread} --done {name}"
        return {action: f"gitthreads {command}" for action, command in found.items()}

    def quotes(self) -> list[tuple[str, str]]:
        """Where each statement is, and what it says."""
        return [(_source(one), one_line(one.text, 400)) for one in self.statements]

    def to_json(self) -> dict[str, object]:
        return {
            **{name: getattr(self, name) for name in ("id", "kind", "summary", "evidence")},
            "statements": [one.to_json() for one in self.statements],
            "commands": self.commands,
        }


def _address(statement: Statement) -> tuple[str, str]:
    return shell_word(statement.thread), str(statement.entry or statement.id)


def _source(one: Statement) -> str:
    if one.kind == "rule":
        return f"review rule {one.id}"
    where = one.origin or f"{one.kind} in {one.thread} {one.name}".rstrip()
    return one_line(joined(where, one.date, one.author))
