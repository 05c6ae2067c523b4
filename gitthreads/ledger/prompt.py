"""The parts of the ledger that go into an agent's prompt: rules and class names, never summaries.

Nothing here raises.
"""

from collections import Counter

from gitthreads.config.agents_toml import read_threshold
from gitthreads.errors import GitthreadsError
from gitthreads.git.default_branch import how_to_tell, landed_ref
from gitthreads.git.refs import resolve_commit, short_ref
from gitthreads.git.repository import Repository
from gitthreads.ledger.analysis.counting import count_due
from gitthreads.ledger.file.entries import Rule, within_budget
from gitthreads.ledger.file.grammar import LedgerDocument, parse
from gitthreads.ledger.file.storage import read_ledger, read_ledger_at
from gitthreads.store.ledger_location import ledger_path
from gitthreads.text import one_line, plural, shell_word


class PromptRules:
    """`landed` alone may be quoted as instructions: it comes from the default branch."""

    def __init__(
        self,
        landed: list[tuple[str, str]],
        unlanded: int,
        due: list[tuple[str, int]],
        problem: str | None,
        base: str = "",
        how_to_tell_base: str = "",
    ) -> None:
        self.landed = landed  # (class, rule), the most hit first
        self.unlanded = unlanded  # rules, or wordings of them, that are only in the work tree
        self.due = due  # (class, hits)
        self.problem = problem
        # Without --base it would also print the rules that have not landed.
        self.command = f"gitthreads ledger checklist --base {shell_word(base)}"
        self.base_is_unknown = bool(how_to_tell_base)
        self._how_to_tell_base = how_to_tell_base

    def not_shown(self, shown: int) -> str:
        """A sentence that counts the rules past the first `shown`, lest those pass for all."""
        left = len(self.landed) - shown
        count = plural(left, "more review rule" if shown else "landed review rule")
        return f"{count} did not fit. Read them with `{self.command}`." if left else ""

    @property
    def withheld(self) -> str:
        """A sentence on the rules that are not quoted, and why. Empty when there are none."""
        count = plural(self.unlanded, "rule")
        if self.base_is_unknown:
            cause = "this clone cannot tell which branch is the default"
            return f"{count} in the ledger not quoted: {cause}. To fix, {self._how_to_tell_base}."
        return f"{count} on this branch, not landed yet." if self.unlanded else ""


def for_prompt(repository: Repository) -> PromptRules:
    """Damage in the work tree does not hide the landed rules, nor the other way round."""
    own, due, own_problem = _in_work_tree(repository)
    try:
        base, landed = landed_rules(repository)
    except (GitthreadsError, OSError) as error:
        problem = one_line(str(error), 300)
        return PromptRules([], 0, due, f"{problem}; {own_problem}" if own_problem else problem)
    # Before the first commit, nothing has landed
    if own and base is None and resolve_commit(repository, "HEAD"):
        return PromptRules([], len(set(own)), due, own_problem, "", how_to_tell(repository))
    pairs = [(rule.class_name, rule.text) for rule in landed]
    too_long = _over_budget(landed, f"{base}:{ledger_path(repository)}") if landed else None
    problems = "; ".join(filter(None, [too_long, own_problem])) or None
    return PromptRules(pairs, len(set(own) - set(landed)), due, problems, base or "")


def due_classes(repository: Repository) -> tuple[list[tuple[str, int]], str | None]:
    """The classes due a rule, with their hits, and any problem. It starts no git process."""
    return _in_work_tree(repository)[1:]


def _in_work_tree(repository: Repository) -> tuple[list[Rule], list[tuple[str, int]], str | None]:
    rules: list[Rule] = []
    try:
        path = ledger_path(repository)
        data = read_ledger(repository, path)
        if data is None:
            return [], [], None
        document = parse(data, path)
        rules = document.rules
        due = count_due(document, read_threshold(repository).value)
    except (GitthreadsError, OSError) as error:
        return rules, [], one_line(str(error), 300)
    return rules, [(row.class_name, row.hits) for row in due], None


def landed_ledger(repository: Repository) -> tuple[str | None, LedgerDocument | None]:
    """The default branch, if it can be told, and its ledger, if it has one. This may raise."""
    path = ledger_path(repository)
    if (ref := landed_ref(repository)) is None:
        return None, None
    if (data := read_ledger_at(repository, ref, path)) is None:
        return "", None
    return short_ref(ref), parse(data, f"{short_ref(ref)}:{path}")


def landed_rules(repository: Repository) -> tuple[str | None, list[Rule]]:
    """Like `landed_ledger`, with the rules, the most hit first."""
    branch, document = landed_ledger(repository)
    if document is None:
        return branch, []
    hits = Counter(hit.class_name for hit in document.hits)
    return branch, sorted(document.rules, key=lambda rule: -hits[rule.class_name])


def _over_budget(rules: list[Rule], shown_as: str) -> str | None:
    try:
        within_budget(rules, shown_as)
    except GitthreadsError as error:
        return one_line(str(error), 300)
    return None
