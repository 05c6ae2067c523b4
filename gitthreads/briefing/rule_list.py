"""The rules that bind, as a session is given them at its start."""

from collections.abc import Callable

from gitthreads.briefing.budget import most_that_fit
from gitthreads.briefing.excerpts import excerpt
from gitthreads.briefing.overview import Overview
from gitthreads.citations.citation import Citation
from gitthreads.citations.marks import code_mark
from gitthreads.config.keys import RULES_BUDGET
from gitthreads.errors import UsageError
from gitthreads.git.default_branch import UNKNOWN, default_refs, how_to_tell
from gitthreads.git.repository import Repository
from gitthreads.knowledge.selecting import under_one_heading
from gitthreads.knowledge.statement import Statement, joined
from gitthreads.model import Problem
from gitthreads.rules.rule import Rulebook
from gitthreads.rules.rulebook import read_rulebook
from gitthreads.sources import threads
from gitthreads.store import paths
from gitthreads.store.ledger_location import ledger_path
from gitthreads.store.settings import Settings
from gitthreads.text import one_line, plural

HEADING = "This project's rules. Keep them, and ask the user before you break one:"
_LINE = 400
_SHORTEST_LINE = 30


class RuleList:
    """A scoped rule arrives at its files and a checked one enforces itself, so they come last."""

    def __init__(self, overview: Overview) -> None:
        self._overview = overview
        self.book = read_rulebook(overview.index)
        self.budget = _budget(overview.repository)
        statements = (rule.statement for rule in self.book.rules)
        self.rules = sorted(filter(self._is_listed, statements), key=self._weight)
        # Lines that could never fit are not worth wording.
        first = self.rules[: self.budget // _SHORTEST_LINE]
        cited = overview.marks.citations(one for one in first if one.kind != "rule")
        self._lines = [(one, _line(one, cited)) for one in under_one_heading(first)]

    def within(self, fits: Callable[[str], bool] = lambda _: True) -> tuple[str, list[Statement]]:
        """The text, and the rules that it gives."""

        def has_room(some: list[tuple[Statement, str]]) -> bool:
            return len(text := self._text(some)) <= self.budget and fits(text)

        shown = most_that_fit(self._lines, has_room)
        return self._text(shown), self._given(shown)

    def _given(self, shown: list[tuple[Statement, str]]) -> list[Statement]:
        ids = {(one.path, name) for one, _ in shown for name in one.id.split()}
        return [one for one in self.rules if (one.path, one.id) in ids]

    def _text(self, shown: list[tuple[Statement, str]]) -> str:
        lines = [HEADING, *(line for _, line in shown)] if shown else []
        if left := len(self.rules) - sum(len(one.id.split()) for one, _ in shown):
            count = plural(left, "more rule" if shown else "rule")
            lines.append(f"{count} did not fit: `gitthreads rules`.")
        return "\n".join(lines)

    def _is_listed(self, rule: Statement) -> bool:
        """Another package's rules wait for its files."""
        overview = self._overview
        if rule.kind == "rule":
            return True
        if rule.superseded_by:  # only its check is left, which speaks for itself
            return False
        is_packaged = not rule.store and paths.package_of(rule.path)
        if is_packaged and rule.path not in overview.index.paths(threads):
            return False
        return rule.kind == "constraint" or bool(rule.checks)

    def _weight(self, rule: Statement) -> tuple[object, ...]:
        """Then what was recorded before what was typed, and current work before old."""
        is_typed = not rule.entry and rule.kind != "rule"
        return (
            bool(rule.checks),
            bool(rule.scope),
            rule.has_file_flag,
            is_typed and rule.in_closed_thread,
            is_typed,
            rule.in_closed_thread,
            *self._overview.constraint_order(rule.path),
        )


def notes_on_rules(overview: Overview, book: Rulebook) -> list[str]:
    """On the rules that do not bind, or cannot be read or checked."""
    notes = []
    if book.unlanded and not default_refs(overview.repository):
        fix = f"To fix, {how_to_tell(overview.repository)}."
        notes.append(f"{plural(book.unlanded, 'rule')} not binding: {UNKNOWN}. {fix}")
    elif book.unlanded:
        notes.append(f"{plural(book.unlanded, 'rule')} on this branch, not landed yet.")
    named = {(one.path, one.cause) for one in overview.problems}
    said_already = ledger_path(overview.repository)  # with the classes that are due
    troubles = [
        Problem(path, line, cause, hint)
        for path, line, cause, hint in book.troubles
        if (path, cause) not in named and not (line and path == said_already)
    ]
    return notes + [f"Rules not read: {one_line(str(one), 200)}" for one in troubles[:2]]


def _budget(repository: Repository) -> int:
    try:
        return int(Settings(repository, in_hook=True).get("rulesBudget"))
    except UsageError:  # `doctor` names the bad value
        return RULES_BUDGET


def _line(rule: Statement, cited: list[Citation]) -> str:
    own = [one for one in cited if one.thread_path == rule.path and one.id in rule.id.split()]
    mark = code_mark(rule, (one for one in own if one.outdated))
    places = rule.scope or [one.place for one in own if rule.has_file_flag]
    where = one_line(" ".join(places), 80)
    facts = joined(where and f"for {where}", "checked" * bool(rule.checks), *rule.caveats)
    if rule.kind == "rule":
        facts = joined(rule.store and f"of {rule.store}", facts)
        return f"- `{rule.id}`: {one_line(rule.text)}{f' ({facts})' * bool(facts)}"
    text = one_line(rule.text) if rule.entry else excerpt(rule.text, _LINE)
    kind = "dead end" if rule.kind == "dead-end" else rule.kind
    return f"- {text} ({joined(f'{kind} in {one_line(rule.thread, 70)}', facts)}){mark}"
