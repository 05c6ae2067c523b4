"""Rules whose scope matches no file, or that are mostly excepted."""

from collections.abc import Iterator

from gitthreads.audit.item import Item
from gitthreads.audit.memory import Memory
from gitthreads.knowledge.patterns import in_scope, regex, utf8
from gitthreads.knowledge.rule_terms import FORBID
from gitthreads.rules.change import exception_in, lines_of, text_of
from gitthreads.rules.rule import Rule
from gitthreads.rules.rulebook import read_rulebook
from gitthreads.store.paths import is_ours
from gitthreads.text import PERSONAL, one_line

_FEWEST_EXCEPTIONS = 3


def find(memory: Memory) -> Iterator[Item]:
    rules = [one for one in read_rulebook(memory.index).rules if one.statement.store != PERSONAL]
    if not (rules := [one for one in rules if one.statement.scope or one.statement.checks]):
        return
    files = sorted(path for path in memory.locator.work_tree.files if not is_ours(path))
    excepting: list[str] | None = None
    for rule in rules:
        memory.git.check_time()
        statement, own = rule.statement, (path for path in files if in_scope(rule.scope, path))
        if statement.superseded_by and statement.checks:
            summary = "its thread is superseded, but it is still checked"
            yield Item("rule", [statement], summary, [], statement.superseded_by)
        elif statement.scope and not any(own):
            globs = " ".join(statement.scope)
            yield Item("rule", [statement], "its scope matches no file", [one_line(globs)], globs)
        elif FORBID in dict(statement.checks):
            if excepting is None:
                excepting = [path for path in files if "gitthreads:allow" in _text(memory, path)]
            allowed = [one for one in _matches(memory, rule, excepting) if one[1]]
            if len(allowed) < _FEWEST_EXCEPTIONS:
                continue
            if 2 * len(allowed) > (total := len(list(_matches(memory, rule, files)))):
                summary = f"{len(allowed)} of the {total} lines that match it are exceptions"
                reasons = [one_line(f"{place}: {why}", 160) for place, why in allowed[:5]]
                yield Item("rule", [statement], summary, reasons, str(len(allowed)))


def _matches(memory: Memory, rule: Rule, files: list[str]) -> Iterator[tuple[str, str | None]]:
    """The place of each forbidden line, and the reason if it is an exception."""
    patterns = [regex(value) for name, value in rule.statement.checks if name == FORBID]
    for path in (path for path in files if in_scope(rule.scope, path)):
        for number, text in lines_of(_text(memory, path)):
            if any(pattern.search(utf8(text)) for pattern in patterns):
                yield f"{path}:{number}", exception_in(text)


def _text(memory: Memory, path: str) -> str:
    memory.git.check_time()
    return text_of(memory.repository.path(path))
