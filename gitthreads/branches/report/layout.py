"""The layout that `diff` and `verify` share, and its text, markdown and CI annotation forms."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from gitthreads.formats.markdown.escape import escape_markdown
from gitthreads.secrets import mask
from gitthreads.text import one_line, plural, visible

if TYPE_CHECKING:
    from gitthreads.branches.report.changes import Base
    from gitthreads.branches.report.cited_code import CodeChange
    from gitthreads.branches.report.diff import (
        BranchDiff,
        PredicateChange,
        RuleChange,
        ThreadChange,
    )
    from gitthreads.branches.report.verify import Verification

_HITS_SHOWN = 10


class Detail(NamedTuple):
    """A line under an item. A `command` is shown in full, on lines of its own."""

    label: str
    text: str
    command: bool = False


class ReportItem(NamedTuple):
    """`level` is error, warning or notice. An item with none gets no CI annotation."""

    verb: str
    name: str
    text: str
    details: list[Detail]
    level: str | None = None
    path: str = ""
    line: int | None = None


class Layout(NamedTuple):
    summary: str
    groups: dict[str, list[ReportItem]]


def diff_layout(diff: BranchDiff) -> Layout:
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
        f"Since {_since(diff.base)}: {counted or 'no change to rules, predicates or threads'}."
    )
    return Layout(summary, groups)


def verification_layout(verification: Verification) -> Layout:
    groups = {
        title: [
            ReportItem(
                "",
                f"{one.path}:{one.line}" if one.line else one.path,
                one.message,
                [],
                level,
                one.path,
                one.line,
            )
            for one in findings
        ]
        for title, level, findings in (
            ("Errors", "error", verification.errors),
            ("Warnings", "warning", verification.warnings),
        )
    }
    groups["Rewritten on purpose"] = [
        ReportItem(
            "commit",
            rewrite.commit[:7],
            rewrite.reason,
            [Detail("", str(finding)) for finding in rewrite.findings],
            "warning",
        )
        for rewrite in verification.rewrites
    ]
    since = f"since {_since(verification.base)}"
    if verification.errors:
        return Layout(f"Failed: {plural(len(verification.errors), 'error')} {since}.", groups)
    apart = f", apart from {plural(len(verification.rewrites), 'rewrite')}" * bool(
        verification.rewrites
    )
    changed = f"{plural(verification.files, 'file')} changed"
    return Layout(f"Verified: nothing lost {since}{apart}; {changed}.", groups)


def as_text(layout: Layout) -> str:
    lines = [one_line(layout.summary)]
    for title, items in layout.groups.items():
        lines += ["", f"{title}:"] if items else []
        for item in items:
            lines.append(f"  {one_line(_headline(item))}")
            lines += [f"    {line}" for line in _detail_lines(item)]
    return "\n".join(lines)


def as_markdown(layout: Layout) -> str:
    lines = [f"**{escape_markdown(layout.summary)}**"]
    for title, items in layout.groups.items():
        lines += ["", f"### {title}", ""] if items else []
        for item in items:
            verb = f"**{item.verb}** " if item.verb else ""
            lines.append(
                f"- {verb}{_code(item.name)}{': ' * bool(item.text)}{escape_markdown(item.text)}"
            )
            for label, text, command in item.details:
                lead = "  - " + (
                    "**Warning:** " if label == "warning" else f"{label}: " * bool(label)
                )
                if command:
                    fence = _backticks(text, 3)
                    block = (f"{fence}sh", *visible(text).split("\n"), fence)
                    lines += [lead.rstrip(), *(f"    {line}" for line in block)]
                else:
                    lines.append(lead + escape_markdown(text))
    return "\n".join([*lines, ""])


def as_annotations(layout: Layout) -> str:
    """GitHub's workflow commands. No line starts with users' text, which could forge one."""
    lines = [one_line(layout.summary)]
    for title, items in layout.groups.items():
        for item in items:
            if item.level:
                facts = {"file": item.path, "line": item.line, "title": f"gitthreads: {title}"}
                listed = ",".join(
                    f"{key}={_encoded(str(value)).replace(':', '%3A').replace(',', '%2C')}"
                    for key, value in facts.items()
                    if value
                )
                message = "\n".join([one_line(_headline(item)), *_detail_lines(item)])
                lines.append(f"::{item.level} {listed}::{_encoded(message)}")
    return "\n".join(lines)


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


def _thread(change: ThreadChange) -> ReportItem:
    counts = ((change.entries_added, "added"), (change.entries_removed, "removed"))
    counted = ", ".join(f"{plural(n, 'entry', 'entries')} {verb}" for n, verb in counts if n)
    facts = (("was", change.was), ("resolution", change.resolution))
    details = [Detail(label, one_line(text, 200)) for label, text in facts if text]
    text = one_line(change.title, 100) + (f" ({counted})" if counted else "")
    level = "warning" if "deleted" in change.changes else None
    return ReportItem(" and ".join(change.changes), change.id, text, details, level, change.path)


def _since(base: Base) -> str:
    commit = base.commits[0][:7] if base.commits else ""
    return (
        commit if base.name.startswith(commit or " ") else base.name + f" ({commit})" * bool(commit)
    )


def _headline(item: ReportItem) -> str:
    return f"{item.verb} {item.name}{': ' * bool(item.text)}{item.text}"


def _detail_lines(item: ReportItem) -> list[str]:
    lines = []
    for label, text, command in item.details:
        lead = f"{label}: " if label else ""
        first, *further = visible(text).split("\n") if command else [one_line(text)]
        # The bar keeps a command's later lines from being mistaken for the report's own.
        lines += [lead + first, *(f"{'| ':>{len(lead)}}{line}" for line in further)]
    return lines


def _code(text: str) -> str:
    ticks = _backticks(text, 1)
    space = " " * ("`" in text)
    return f"{ticks}{space}{one_line(text)}{space}{ticks}"


def _backticks(text: str, least: int) -> str:
    """A run of backticks longer than any in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _encoded(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
