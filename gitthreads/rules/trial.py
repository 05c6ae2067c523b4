"""Trying rules on history: what each would have stopped."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from gitthreads.citations.work_tree import WorkTree
from gitthreads.errors import GitError, UsageError
from gitthreads.git.refs import resolve_commit
from gitthreads.git.timed import TimedGit
from gitthreads.knowledge.patterns import in_scope, scope_of
from gitthreads.knowledge.rule_terms import FORBID, FORBID_COMMAND, NO_EDIT, REQUIRES
from gitthreads.knowledge.statement import Statement
from gitthreads.rules import diffs
from gitthreads.rules.change import FileChange, Work, only_new
from gitthreads.rules.diffs import Commit
from gitthreads.rules.rule import Rule
from gitthreads.rules.rulebook import read_rulebook
from gitthreads.rules.violations import Violation, violations
from gitthreads.sources import threads
from gitthreads.sources.others import WITH_RULES
from gitthreads.text import one_line, plural
from gitthreads.threads.store import ThreadStore

# Where a review found it, and the commit that fixed it.
Hit = tuple[str, str]

COMMITS = 200
_EXAMPLES = 3
# Many is more than this share of the commits, and more than the examples.
_MANY = 0.05
_SECONDS_WHEN_WRITING = 20
_SLIPS = {
    r"\\n(?![^\[]*\])": "each line is matched by itself",
    r"^/.+/[gi]*$": "the slashes are matched too",
    r"\\<\w": r"the edge of a word is \b",
}
_UNTRIED = {
    FORBID_COMMAND: "commands leave no history",
    NO_EDIT: "history does not say who edited a file by hand",
}


@dataclass(frozen=True)
class StoppedCommit:
    commit: str
    subject: str
    violation: Violation

    def __str__(self) -> str:
        found = self.violation
        return f"{self.commit[:8]} {found.place}: {found.cause} ({one_line(self.subject, 50)})"


@dataclass(frozen=True)
class Trial:
    """`stops` has the first violation of each commit, the newest first, out of `commits`.

    For a promoted rule, `hits` says how many it would have caught, of those whose code was found.
    """

    rule: Statement
    commits: int = 0
    stops: list[StoppedCommit] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    hits: tuple[int, int] | None = None

    def lines(self) -> list[str]:
        """All but the warnings."""
        checks = dict(self.rule.checks)
        lines = [
            f"--{name} is not tried: {why}" for name, why in _UNTRIED.items() if name in checks
        ]
        if not self.rule.scope and {FORBID, REQUIRES} & checks.keys():
            lines.append("it covers the whole repository; --applies-to narrows it")
        if self.commits:
            last = f"the last {plural(self.commits, 'commit')}"
            lines.append(f"would have stopped {len(self.stops)} of {last}")
            lines += [f"  {stop}" for stop in self.stops[:_EXAMPLES]]
        if self.hits:
            caught, found = self.hits
            text = f"would have caught {caught} of the {plural(found, 'hit')} whose code was found"
            lines.append(text if found else "the code of its hits was not found in this clone")
        return lines

    def to_json(self) -> dict[str, object]:
        stops = [
            {"commit": stop.commit, "subject": stop.subject, **stop.violation.to_json()}
            for stop in self.stops
        ]
        return {
            "rule": self.rule.to_json(),
            "commits": self.commits,
            "stops": [{name: value for name, value in s.items() if name != "rule"} for s in stops],
            "warnings": self.warnings,
            "hits": self.hits and dict(zip(("caught", "found"), self.hits, strict=True)),
        }


def try_rules(store: ThreadStore, commits: int = COMMITS) -> list[Trial]:
    """Each check that binds, on this branch's last commits. A merge counts as one commit."""
    if commits < 1:
        raise UsageError("the number of commits must be 1 or more")
    git = TimedGit(store.repository, may_fetch=True)
    return _trials(git, read_rulebook(store.index(threads, *WITH_RULES)).checked, commits)


def try_rule(store: ThreadStore, statement: Statement, hits: Iterable[Hit] = ()) -> Trial:
    """For one that was just written. It neither fetches nor takes long, and raises no GitError."""
    git, rule = TimedGit(store.repository, _SECONDS_WHEN_WRITING), Rule.of(statement)
    try:
        [trial] = _trials(git, [rule], COMMITS)
        fixes = list(hits) if FORBID in dict(statement.checks) else []
        return replace(trial, hits=_caught(git, rule, fixes)) if fixes else trial
    except GitError as error:
        cause = f"it was not tried on history: {one_line(error.message, 120)}"
        return Trial(statement, warnings=[f"{cause}; run `gitthreads lint --history {COMMITS}`"])


def _trials(git: TimedGit, rules: Sequence[Rule], count: int) -> list[Trial]:
    tried = [rule for rule in rules if {FORBID, REQUIRES} & dict(rule.statement.checks).keys()]
    history: list[Commit] = []
    if tried and resolve_commit(git.repository, "HEAD"):
        history = diffs.commits(git, "--first-parent", f"--max-count={count}", "HEAD")
    works = [Work(only_new(one.changes), branch=diffs.paths_in(one.changes)) for one in history]
    files = WorkTree(git).files
    trials = []
    for rule in rules:
        first = (next(violations([rule], work), None) for work in works)
        stops = [
            StoppedCommit(c.id, c.subject, one)
            for c, one in zip(history, first, strict=True)
            if one
        ]
        warnings = [*_unmatched(rule.statement, files), *_doubtful(rule.statement)]
        if len(stops) > max(_EXAMPLES, _MANY * len(history)):
            warnings.append("that is many; if those commits were right, narrow the rule")
        trials.append(Trial(rule.statement, len(history) * (rule in tried), stops, warnings))
    return trials


def _unmatched(rule: Statement, files: set[str]) -> list[str]:
    def matches_none(*globs: str) -> bool:
        scope = scope_of(globs)
        return not any(in_scope(scope, path) for path in files)

    scope = [("applies-to", glob) for glob in rule.scope if not glob.startswith("!")]
    globs = [*scope, *(check for check in rule.checks if check[0] == REQUIRES)]
    names = [f"--{name} `{glob}`" for name, glob in globs if matches_none(glob)]
    if rule.scope and not names and matches_none(*rule.scope):
        names = ["the scope"]
    return [f"{name} matches no file; globs count from the repository's root" for name in names]


def _doubtful(rule: Statement) -> list[str]:
    patterns = [value for name, value in rule.checks if name in (FORBID, FORBID_COMMAND)]
    return [
        f"`{pattern}` may never match: {why}"
        for pattern in patterns
        for sign, why in _SLIPS.items()
        if re.search(sign, pattern.replace("\\\\", ""))
    ]


def _caught(git: TimedGit, rule: Rule, hits: list[Hit]) -> tuple[int, int]:
    """A hit's code is what its fix took out of its file."""
    caught = found = 0
    for site, commit_id in hits:
        fix = resolve_commit(git.repository, commit_id)
        end = f"/{site.partition(':')[0].removeprefix('./')}"
        undone = [
            FileChange(change.path, change.removed, [])
            for commit in (diffs.commits(git, "--max-count=1", fix) if fix else ())
            for change in commit.changes
            if change.removed and f"/{change.path}".endswith(end)
        ]
        found += bool(undone)
        caught += any(violations([rule], Work(undone)))
    return caught, found
