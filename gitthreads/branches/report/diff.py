"""`diff`: what a branch does to rules, predicates and threads, and its report."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from gitthreads.branches.identity import written_entries
from gitthreads.branches.report.changes import Changes
from gitthreads.branches.report.cited_code import CodeChange, changed_code
from gitthreads.branches.report.layout import Detail, ReportItem, ReportLayout
from gitthreads.branches.report.rule_changes import (
    ConstraintChange,
    NewException,
    constraint_changes,
    new_exceptions,
)
from gitthreads.config.agents_toml import read_threshold
from gitthreads.errors import GitError
from gitthreads.git.changes import IN_WORK_TREE
from gitthreads.git.merge_base import MergeBase, find_base
from gitthreads.git.repository import Repository
from gitthreads.git.timed import TimedGit
from gitthreads.index.index import Index
from gitthreads.knowledge.redaction import is_redaction
from gitthreads.knowledge.rule_terms import RuleTerms
from gitthreads.knowledge.standing import as_it_stands
from gitthreads.knowledge.statement import joined
from gitthreads.ledger.file.entries import LedgerHit, Retired, Rule, as_json
from gitthreads.model import Problem, Thread, problem_of
from gitthreads.rules.diffs import since
from gitthreads.rules.redoing import Redone, redone
from gitthreads.sources import registry
from gitthreads.store.paths import folder_of
from gitthreads.store.sparse import checkout_hint, hidden_threads
from gitthreads.text import one_line, plural, visible

_HITS_SHOWN = 10
_NEARBY = "Notes that apply to the files it edits"
_UNCHECKED = "cited code was not checked"


@dataclass(frozen=True, kw_only=True)
class RuleChange:
    """`change` is added, reworded, retired or removed. `was` is a reworded rule's old text."""

    change: str
    class_name: str
    text: str
    hits: list[LedgerHit]
    line: int | None = None
    was: str | None = None
    reason: str | None = None
    warning: str | None = None
    fragment: str | None = None  # the file that has it, if not the ledger

    def to_json(self) -> dict[str, object]:
        fields = {name: value for name, value in vars(self).items() if value or name != "fragment"}
        return as_json(fields) | {"hits": [as_json(h._asdict()) for h in self.hits]}


@dataclass(frozen=True, kw_only=True)
class PredicateChange:
    """`change` is added, changed or removed. `problem` says why a predicate cannot be read."""

    change: str
    id: str
    path: str
    line: int | None
    predicate: str | None
    was: str | None
    why: str | None
    problem: str | None


@dataclass(frozen=True, kw_only=True)
class ThreadDiff:
    """`changes` holds any of opened, closed, reopened, renamed and deleted, or else updated."""

    changes: list[str]
    id: str
    title: str
    path: str
    was: str | None
    entries_added: int
    entries_removed: int
    resolution: str | None


@dataclass(frozen=True, kw_only=True)
class BranchDiff:
    base: MergeBase
    ledger_path: str
    rules: list[RuleChange]
    predicates: list[PredicateChange]
    threads: list[ThreadDiff]
    hits_added: int
    hits_removed: int
    problems: list[Problem]
    decisions: list[CodeChange] = field(default_factory=list)
    constraints: list[ConstraintChange] = field(default_factory=list)
    exceptions: list[NewException] = field(default_factory=list)
    redone: list[Redone] = field(default_factory=list)

    def to_json(self) -> dict[str, object]:
        return {
            "base": self.base.first,
            "rules": [rule.to_json() for rule in self.rules],
            "predicates": list(map(vars, self.predicates)),
            "threads": list(map(vars, self.threads)),
            "decisions": [change.to_json() for change in self.decisions],
            "constraints": [change.to_json() for change in self.constraints],
            "exceptions": list(map(vars, self.exceptions)),
            "redone": [one.to_json() for one in self.redone],
            "hits_added": self.hits_added,
            "hits_removed": self.hits_removed,
            "problems": [problem.to_json() for problem in self.problems],
        }


def diff(repository: Repository, base: str | None = None) -> BranchDiff:
    """The work tree against the merge base. No predicate is run."""
    start = find_base(repository, base)
    changes = Changes(repository, start.first, IN_WORK_TREE)
    readable = changes.ledger_path not in changes.broken
    before, after = (
        set(one.hits if readable else ()) for one in (changes.old_ledger, changes.ledger)
    )
    problems = [problem_of(error, path) for path, error in changes.broken.items()]
    decisions, exceptions, again = [], [], []
    try:
        decisions = changed_code(repository, start.first)
        exceptions = new_exceptions(repository, start.first)
        again = _redone(repository, start.first)
    except GitError as error:
        problems.append(Problem(".", None, f"{_UNCHECKED}: {error.message}", error.hint))
    if hidden := hidden_threads(repository):
        cause = f"{_UNCHECKED} for {plural(len(hidden), 'thread')} outside the sparse checkout"
        hint = checkout_hint(hidden)
        problems.append(Problem(folder_of(hidden[0]), None, f"{cause}; {hint}", hint))
    return BranchDiff(
        base=start,
        ledger_path=changes.ledger_path,
        rules=list(_rules(repository, changes)) if readable else [],
        predicates=list(_predicates(changes)),
        threads=[_thread(old, new) for old, new in changes.threads if old != new],
        decisions=decisions,
        constraints=list(constraint_changes(repository, changes.threads)),
        exceptions=exceptions,
        redone=again,
        hits_added=len(after - before),
        hits_removed=len(before - after),
        problems=problems,
    )


def _redone(repository: Repository, base: str | None) -> list[Redone]:
    """By the work tree and the commits after `base`."""
    index, git = Index(repository, registry.history), TimedGit(repository)
    if not (base and index.paths(registry.history)):
        return []
    return redone(index, since(git, base), git.ask("rev-list", f"{base}..HEAD", "--").text.split())


def _rules(repository: Repository, changes: Changes) -> Iterator[RuleChange]:
    old, new = changes.old_ledger, changes.ledger
    before = {rule.class_name: rule for rule in old.rules}

    def hits_of(name: str) -> list[LedgerHit]:
        return [hit for hit in new.hits if hit.class_name == name]

    def line_of(entry: Rule | Retired) -> int | None:
        return None if changes.fragments.holding(entry) else new.line_of(entry)

    for retired in new.retired:
        if retired not in old.retired:
            before.pop(retired.class_name, None)
            yield RuleChange(
                change="retired",
                class_name=retired.class_name,
                text=retired.text,
                hits=hits_of(retired.class_name),
                line=line_of(retired),
                fragment=changes.fragments.holding(retired),
                reason=retired.reason,
            )
    for rule in new.rules:
        was = before.pop(name := rule.class_name, None)
        if was == rule:
            continue
        # Hits used by a retired rule stay used, even if its line is deleted.
        retirements = (one for one in (*old.retired, *new.retired) if one.class_name == name)
        spent = {thread for retired in retirements for thread in retired.threads}
        hits = [hit for hit in hits_of(name) if hit.thread not in spent]
        yield RuleChange(
            change="reworded" if was else "added",
            class_name=name,
            text=rule.text,
            hits=hits,
            line=line_of(rule),
            fragment=changes.fragments.holding(rule),
            was=_unless_redacted(was.text, rule.text) if was else None,
            warning=_unearned(repository, len(hits), " since it was retired" if spent else ""),
        )
    for rule in (rule for rule in new.second_wordings() if rule not in old.second_wordings()):
        name, fragment = rule.class_name, changes.fragments.holding(rule)
        warning = "the class was promoted twice, and keeps its other wording"
        yield RuleChange(
            change="added",
            class_name=name,
            text=rule.text,
            hits=hits_of(name),
            warning=warning,
            fragment=fragment,
        )
    for name, rule in before.items():
        warning = "removed with no reason given; `gitthreads ledger retire` records one"
        yield RuleChange(
            change="removed", class_name=name, text=rule.text, hits=hits_of(name), warning=warning
        )


def _unless_redacted(old: str | None, new: str | None) -> str | None:
    """The report becomes a comment, which outlives a rewritten history."""
    return None if old and new and is_redaction(old, new) else old


def _unearned(repository: Repository, hits: int, since: str) -> str | None:
    if not hits:
        return f"no hits earned this rule{since}"
    needed = read_threshold(repository).value
    if hits < needed:
        return f"not earned: {plural(hits, 'hit')}{since}, and the threshold is {needed}"
    return None


def _predicates(changes: Changes) -> Iterator[PredicateChange]:
    for old, new in changes.threads:
        before, after = (thread.wait if thread else None for thread in (old, new))
        was, now = ((wait.predicate, wait.problem) if wait else None for wait in (before, after))
        if new and was != now:
            yield PredicateChange(
                change="removed" if not after else "changed" if before else "added",
                id=new.id,
                path=new.path,
                line=changes.documents[new.path].predicate_line(),
                predicate=after.predicate if after else None,
                was=_unless_redacted(was and was[0], now and now[0]),
                why=after.why if after else None,
                problem=after.problem if after else None,
            )


def _thread(old: Thread | None, new: Thread | None) -> ThreadDiff:
    thread = new or old
    assert thread is not None
    was_active = old is None or old.active
    happened = {
        "opened": old is None,
        "deleted": new is None,
        "renamed": old and new and old.id != new.id,
        "closed": new and was_active and not new.active,
        "reopened": new and not was_active and new.active,
    }
    before, after = set(written_entries(old)), set(written_entries(new))
    return ThreadDiff(
        changes=[word for word, did in happened.items() if did] or ["updated"],
        id=thread.id,
        title=thread.title,
        path=thread.path,
        was=old.id if old and happened["renamed"] else None,
        entries_added=len(after - before),
        entries_removed=len(before - after),
        resolution=as_it_stands(thread).resolution if happened["closed"] else None,
    )


def diff_layout(diff: BranchDiff) -> ReportLayout:
    changed = [one for one in diff.decisions if not one.nearby]
    decided = {(one.citation.thread, one.citation.content) for one in changed}
    nearby = {
        key: _decision_item(one)._replace(level=None)
        for one in diff.decisions
        if (key := (one.citation.thread, one.citation.content)) not in decided
    }
    groups = {
        "Unreadable": [
            ReportItem("left out", one.path, one.cause, [], "error", one.path, one.line)
            for one in diff.problems
        ],
        "This branch changes the code behind these decisions": list(map(_decision_item, changed)),
        "This branch puts back what was reverted": list(map(_redone_item, diff.redone)),
        "Rules": [
            *(_rule_item(rule, diff.ledger_path) for rule in diff.rules),
            *map(_constraint_item, diff.constraints),
        ],
        "Exceptions to rules": list(map(_exception_item, diff.exceptions)),
        "Predicates": list(map(_predicate_item, diff.predicates)),
        "Threads": list(map(_thread_item, diff.threads)),
        _NEARBY: list(nearby.values()),
    }
    counts = [
        (len(diff.rules) + len(diff.constraints), "rule", "changed"),
        (len(diff.exceptions), "exception", "added"),
        (len(diff.predicates), "predicate", "changed"),
        (len(diff.threads), "thread", "changed"),
        (len(decided), "decision", "whose code changed"),
        (len(diff.redone), "reverted change", "put back"),
        (diff.hits_added, "hit", "recorded"),
        (diff.hits_removed, "hit", "removed"),
        (len(diff.problems), "file", "unreadable"),
    ]
    counted = ", ".join(f"{plural(count, noun)} {verb}" for count, noun, verb in counts if count)
    summary = (
        f"Since {diff.base.described()}: {counted or 'no change to rules, predicates or threads'}."
    )
    return ReportLayout(summary, groups, folded=_NEARBY)


def _decision_item(change: CodeChange) -> ReportItem:
    cited = change.citation
    details = [Detail("from", cited.source)]
    details += [Detail("code", "gone")] if cited.state == "gone" else []
    text = one_line(cited.content, 1000)
    return ReportItem(
        cited.kind, cited.described, text, details, "notice", change.path, change.line
    )


def _redone_item(one: Redone) -> ReportItem:
    details = [Detail("from", f"{one.revert.origin}, {one.revert.date}")]
    text = one_line(one.revert.text, 1000)
    return ReportItem("dead-end", one.path, text, details, "notice", one.path, one.line)


def _rule_item(rule: RuleChange, path: str) -> ReportItem:
    facts = (("warning", rule.warning), ("was", rule.was), ("reason", rule.reason))
    details = [Detail(label, visible(text)) for label, text in facts if text]
    for hit in rule.hits[-_HITS_SHOWN:]:
        summary = f" — {one_line(hit.summary, 100)}" if hit.summary else ""
        site = one_line(hit.site, 100)
        details.append(Detail("hit", f"{site}, PR #{hit.pr}, {hit.date}, {hit.fix[:7]}{summary}"))
    if len(rule.hits) > _HITS_SHOWN:
        details.append(Detail("", f"and {plural(len(rule.hits) - _HITS_SHOWN, 'earlier hit')}"))
    level = "warning" if rule.warning else "notice"
    return ReportItem(
        rule.change,
        rule.class_name,
        visible(rule.text),
        details,
        level,
        rule.fragment or path,
        rule.line,
    )


def _constraint_item(change: ConstraintChange) -> ReportItem:
    rule, was = change.rule, change.was
    terms, former = (one and str(RuleTerms(one.scope, one.checks)) for one in (rule, was))
    facts = [("terms", terms), ("reason", change.reason)]
    facts += [("was", was.text)] if was and was.text != rule.text else []
    facts += [("terms were", former or "none")] if was and former != terms else []
    details = [Detail(label, visible(one_line(text))) for label, text in facts if text]
    level = "warning" if change.change == "removed" else "notice"
    name, text = (
        joined(f"{rule.kind} {rule.thread} {rule.name}", *rule.caveats),
        visible(one_line(rule.text)),
    )
    return ReportItem(change.change, name, text, details, level, rule.path)


def _exception_item(one: NewException) -> ReportItem:
    code = [Detail("line", one_line(one.text, 200))]
    reason = one_line(one.reason, 200)
    return ReportItem(
        "allows", f"{one.path}:{one.line}", reason, code, "notice", one.path, one.line
    )


def _predicate_item(change: PredicateChange) -> ReportItem:
    details = [Detail("warning", change.problem)] if change.problem else []
    commands = (("runs", change.predicate), ("was", change.was))
    details += [Detail(label, text, command=True) for label, text in commands if text]
    why = one_line(change.why or "", 200)
    level = "warning" if change.problem else "notice"
    return ReportItem(change.change, change.id, why, details, level, change.path, change.line)


def _thread_item(change: ThreadDiff) -> ReportItem:
    counts = ((change.entries_added, "added"), (change.entries_removed, "removed"))
    counted = ", ".join(f"{plural(n, 'entry', 'entries')} {verb}" for n, verb in counts if n)
    facts = (("was", change.was), ("resolution", change.resolution))
    details = [Detail(label, one_line(text, 200)) for label, text in facts if text]
    text = one_line(change.title, 100) + (f" ({counted})" if counted else "")
    level = "warning" if "deleted" in change.changes else None
    return ReportItem(" and ".join(change.changes), change.id, text, details, level, change.path)
