"""`lint`: where a branch, a commit or the whole tree breaks the rules that bind."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from gitthreads.errors import FileError, Note, UsageError
from gitthreads.git.default_branch import UNKNOWN, default_refs, how_to_tell
from gitthreads.git.merge_base import branch_start, find_base
from gitthreads.git.refs import require_commit, resolve_commit
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.git.work_tree.conflicts import merging_heads
from gitthreads.knowledge.sharing import may_be_shared
from gitthreads.knowledge.statement import LINKS, Statement
from gitthreads.model import Problem, Results
from gitthreads.rules import diffs
from gitthreads.rules.binding import find_binding, usable
from gitthreads.rules.change import FileChange, Work, only_new, texts_of
from gitthreads.rules.rule import Rulebook, Trouble
from gitthreads.rules.rulebook import read_rulebook, with_more
from gitthreads.rules.violations import Violation, violations
from gitthreads.sources import threads
from gitthreads.sources.others import WITH_RULES
from gitthreads.sources.stores.kinds import LinkedClone
from gitthreads.sources.stores.record import binding, statements_from
from gitthreads.store.links import Link
from gitthreads.text import plural
from gitthreads.threads.linking import Path, clone_at, name_for
from gitthreads.threads.store import ThreadStore, warn_of_other_stores


@dataclass(frozen=True)
class Lint:
    """`rules` counts those that were checked, and `unlanded` those that do not bind here."""

    violations: list[Violation]
    rules: int
    unlanded: int
    problems: list[Problem]

    @property
    def ok(self) -> bool:
        return not self.violations

    def to_json(self) -> dict[str, object]:
        return {
            "ok": self.ok,
            "violations": [violation.to_json() for violation in self.violations],
            "rules": self.rules,
            "unlanded": self.unlanded,
            "problems": [problem.to_json() for problem in self.problems],
        }


def list_rules(store: ThreadStore) -> Results[Statement]:
    """The constraints, dead ends and promoted rules that bind here."""
    book = _rulebook(store, None)
    if book.unlanded:
        store.notify(Note(f"{plural(book.unlanded, 'rule')} on this branch will bind once landed"))
    rules = [rule.statement for rule in book.rules]
    return Results(rules, [Problem(*trouble) for trouble in book.troubles])


def still_binding(store: ThreadStore, withdrawn: list[Statement]) -> str | None:
    """What to tell someone who has just retired or corrected these."""
    binding = read_rulebook(store.index()).ids
    names = [one.name for one in withdrawn if (one.path, one.id) in binding]
    if not names:
        return None
    return f"{' and '.join(names)} has landed, so it binds until you run `gitthreads commit`"


def lint(
    store: ThreadStore,
    base: str | None = None,
    *,
    staged: bool = False,
    all: bool = False,
    rules: Path | Iterable[Path] = (),
    shared: bool = False,
) -> Lint:
    """By default the branch and the work tree, since they left `base` or the default branch.

    With `staged`, what the next commit adds. With `all`, every line, however old. `rules` are
    other clones, whose rules count as a link's do. For a result that is to be `shared`, no other
    rule from beyond this checkout is checked.
    """
    if (base is not None) + staged + all > 1:
        raise UsageError("give only one of --base, --staged and --all")
    repository, book = store.repository, _rulebook(store, base)
    if shared:
        book = book._replace(
            rules=[rule for rule in book.rules if may_be_shared(rule.statement)],
            troubles=[one for one in book.troubles if not os.path.isabs(one[0])],
        )
    for path in [rules] if isinstance(rules, str | os.PathLike) else rules:
        book = with_more(book, _rules_of(repository, clone_at(path)))
    git = TimedGit(repository, may_fetch=True)
    if staged:
        work = _staged(git)
    elif all:
        work = Work(diffs.since(git, None))
    else:
        if base is None and not default_refs(repository) and resolve_commit(repository, "HEAD"):
            store.notify(f"only uncommitted changes are checked: {UNKNOWN}; see --base")
            base = "HEAD"
        changes = diffs.since(git, find_base(repository, base).first)
        work = Work(only_new(changes), branch=diffs.paths_in(changes))
    found = sorted(violations(book.checked, work), key=lambda one: (one.path, one.line or 0))
    problems = [Problem(*trouble) for trouble in book.troubles]
    return Lint(found, len(book.checked), book.unlanded, problems)


def _rulebook(store: ThreadStore, base: str | None) -> Rulebook:
    """A checkout for CI may lack the default branch. Then what `base` has counts as landed."""
    repository, index = store.repository, store.index(threads, *WITH_RULES)
    warn_of_other_stores(store, index)
    if default_refs(repository):
        return read_rulebook(index)
    if base is not None:
        return read_rulebook(index, find_binding(index, require_commit(repository, base)))
    book = read_rulebook(index)
    cause = f"{plural(book.unlanded, 'rule')} not checked: {UNKNOWN}"
    unchecked = [(".", None, cause, how_to_tell(repository))] if book.unlanded else []
    return book._replace(unlanded=0, troubles=[*book.troubles, *unchecked])


def _rules_of(repository: Repository, clone: Repository) -> Rulebook:
    """A checkout for CI may be of one commit, with no branch."""
    other = LinkedClone(repository, Link(name_for(clone), clone.root), otherwise="HEAD")
    found, troubles = [], list[Trouble]()
    for path in other.versions():
        try:
            found += binding(statements_from(repository, other, path), LINKS)
        except FileError as error:
            troubles.append((error.path or path, error.line, error.message, error.hint))
    return usable(found, troubles)


def _staged(git: TimedGit) -> Work:
    """What a merge brings from its other parents is not new."""
    repository = git.repository
    changes = diffs.since(git, resolve_commit(repository, "HEAD"), staged=True)
    fresh = only_new(changes)
    for parent in merging_heads(repository)[1:]:
        own = only_new(diffs.since(git, parent, staged=True))
        added = {one.path: set(texts_of(one.added)) for one in own}
        fresh = [
            FileChange(one.path, [n for n in one.added if n.text.strip() in added[one.path]], [])
            for one in fresh
            if one.path in added
        ]
    return Work(
        fresh, branch=diffs.paths_in(diffs.since(git, branch_start(repository), staged=True))
    )
