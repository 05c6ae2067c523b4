"""What `diff` found, laid out as a report."""

from gitthreads.branches.report.cited_code import CodeChange
from gitthreads.branches.report.diff import BranchDiff, PredicateChange, RuleChange, ThreadDiff
from gitthreads.branches.report.layout import Detail, ReportItem, ReportLayout
from gitthreads.secrets import mask
from gitthreads.text import one_line, plural, visible

_HITS_SHOWN = 10


def diff_layout(diff: BranchDiff) -> ReportLayout:
    groups = {
        "Unreadable": [
            ReportItem("left out", one.path, one.cause, [], "error", one.path, one.line)
            for one in diff.problems
        ],
        "This branch changes the code behind these decisions": list(map(_decision, diff.decisions)),
        "Rules": [_rule(rule, diff.ledger_path) for rule in diff.rules],
        "Predicates": list(map(_predicate, diff.predicates)),
        "Threads": list(map(_thread, diff.threads)),
    }
    decided = {(one.citation.thread, one.citation.content) for one in diff.decisions}
    counts = [
        (len(diff.rules), "rule", "changed"),
        (len(diff.predicates), "predicate", "changed"),
        (len(diff.threads), "thread", "changed"),
        (len(decided), "decision", "whose code changed"),
        (diff.hits_added, "hit", "recorded"),
        (diff.hits_removed, "hit", "removed"),
        (len(diff.problems), "file", "unreadable"),
    ]
    counted = ", ".join(f"{plural(count, noun)} {verb}" for count, noun, verb in counts if count)
    summary = (
        f"Since {diff.base.described()}: {counted or 'no change to rules, predicates or threads'}."
    )
    return ReportLayout(summary, groups)


def _decision(change: CodeChange) -> ReportItem:
    cited = change.citation
    entry = f" entry {cited.entry}" if cited.entry else ""
    details = [Detail("from", f"{cited.thread}{entry}, {cited.date or 'undated'}")]
    details += [Detail("code", "gone")] if cited.state == "gone" else []
    text = one_line(mask(cited.content), 1000)
    return ReportItem(cited.kind, cited.place, text, details, "notice", change.path, change.line)


def _rule(rule: RuleChange, path: str) -> ReportItem:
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


def _predicate(change: PredicateChange) -> ReportItem:
    details = [Detail("warning", change.problem)] if change.problem else []
    commands = (("runs", change.predicate), ("was", change.was))
    details += [Detail(label, text, command=True) for label, text in commands if text]
    why = one_line(change.why or "", 200)
    level = "warning" if change.problem else "notice"
    return ReportItem(change.change, change.id, why, details, level, change.path, change.line)


def _thread(change: ThreadDiff) -> ReportItem:
    counts = ((change.entries_added, "added"), (change.entries_removed, "removed"))
    counted = ", ".join(f"{plural(n, 'entry', 'entries')} {verb}" for n, verb in counts if n)
    facts = (("was", change.was), ("resolution", change.resolution))
    details = [Detail(label, one_line(text, 200)) for label, text in facts if text]
    text = one_line(change.title, 100) + (f" ({counted})" if counted else "")
    level = "warning" if "deleted" in change.changes else None
    return ReportItem(" and ".join(change.changes), change.id, text, details, level, change.path)
