"""The ledger report, drawn with bars for a terminal and with Mermaid for markdown."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from gitthreads.config.agents_toml import Threshold
from gitthreads.formats.markdown.escape import escape_markdown
from gitthreads.git.repository import Repository
from gitthreads.ledger.analysis import counting
from gitthreads.ledger.analysis.counting import ClassCount, PullRequestStats, Stats
from gitthreads.ledger.analysis.rule_history import RuleOutcome, rule_outcomes
from gitthreads.ledger.file.entries import as_json
from gitthreads.ledger.file.grammar import LedgerDocument
from gitthreads.ledger.file.storage import as_ledger_error
from gitthreads.text import plural

Line = list[tuple[str, str]]  # pieces of text, each with a style

_NO_LEDGER = "No ledger yet. `gitthreads ledger record` starts one."
_NO_HISTORY = "? marks a rule older than this clone's history of the ledger."
_PULL_REQUESTS_DRAWN = 20
_TREND_SPAN = 5
_WIDTH = 80
_BAR_WIDTH = 48
_VERDICT_STYLES = {"recurring": "bold red", "holding": "green"}


class Report(NamedTuple):
    """`rules` has those that need attention first, and the retired ones last."""

    stats: Stats
    rules: list[RuleOutcome]
    pull_requests: list[PullRequestStats]
    due: list[ClassCount]

    def to_json(self) -> dict[str, object]:
        return {
            **self.stats.to_json(),
            "rules": [row.to_json() for row in self.rules],
            "pull_requests": [row._asdict() for row in self.pull_requests],
            "due": [as_json(row._asdict()) for row in self.due],
        }

    def text(self) -> str:
        return "\n".join("".join(piece for piece, _ in line) for line in text_lines(self))

    def markdown(self) -> str:
        if not self.stats.present:
            return _NO_LEDGER
        parts = ["## Pattern ledger", f"{_totals(self)}."]
        if rows := self.pull_requests[-_PULL_REQUESTS_DRAWN:]:
            cells = [(f"#{row.pr}", row.hits, row.new_classes) for row in rows]
            table = _markdown_table(("Pull request", "Findings", "New classes"), "lrr", cells)
            parts += ["### Findings by pull request", *_trend(self.pull_requests), _mermaid(rows)]
            parts.append(table)
        for title, rules in _rule_groups(self.rules):
            parts += [f"### {title}", _markdown_rules(rules)]
        parts += _rule_notes(self.rules)
        if self.due:
            due = (f"- `{row.class_name}`: {plural(row.hits, 'hit')}" for row in self.due)
            parts += ["### Due a rule", "\n".join(due)]
        return "\n\n".join(parts)


def build_report(
    repository: Repository, path: str, document: LedgerDocument | None, threshold: Threshold
) -> Report:
    stats = counting.count_stats(document, threshold, None)
    if document is None:
        return Report(stats, [], [], [])
    with as_ledger_error():
        rules = rule_outcomes(repository, path, document)
    rules.sort(key=lambda row: (row.retired or (), -(row.after or 0), row.rule))
    trend = counting.count_pull_requests(document.hits, threshold.value)
    return Report(stats, rules, trend, counting.count_due(document, threshold.value))


def text_lines(report: Report) -> list[Line]:
    if not report.stats.present:
        return [[(_NO_LEDGER, "")]]
    blocks = [[[(f"Pattern ledger: {_totals(report)}", "bold")]]]
    if report.pull_requests:
        blocks.append(_bars(report.pull_requests))
    for title, rules in _rule_groups(report.rules):
        blocks.append([[(title, "bold")], *_rule_table(rules)])
    blocks += [[[(note, "dim")]] for note in _rule_notes(report.rules)]
    if report.due:
        due = [[(f"  {row.class_name}  {plural(row.hits, 'hit')}", "")] for row in report.due]
        blocks.append([[("Due a rule", "bold yellow")], *due])
    return [line for block in blocks for line in ([], *block)][1:]


def _totals(report: Report) -> str:
    stats = report.stats
    return (
        f"{plural(stats.hits, 'hit')} in {plural(stats.classes, 'class', 'classes')}, "
        f"{plural(stats.promoted, 'rule')}, threshold {stats.threshold.value}"
    )


def _rule_groups(rules: list[RuleOutcome]) -> list[tuple[str, list[RuleOutcome]]]:
    failing = [row for row in rules if row.verdict == "recurring"]
    others = [row for row in rules if row.verdict != "recurring"]
    groups = [
        ("Rules that are not working", failing),
        ("Other rules" if failing else "Rules", others),
    ]
    return [(title, rows) for title, rows in groups if rows]


def _rule_notes(rules: list[RuleOutcome]) -> list[str]:
    if not rules:
        return ["No rules yet."]
    return [_NO_HISTORY] if any(row.after is None for row in rules) else []


def _cells(row: RuleOutcome) -> list[str]:
    verdict = row.verdict
    if verdict == "holding":
        verdict += f", {plural(row.later_prs or 0, 'PR')}"
    if row.before is None:
        return [row.rule.class_name, "?", "?", "?", verdict]
    since = row.date or "uncommitted"
    return [row.rule.class_name, since, str(row.before), str(row.after), verdict]


def _rule_table(rules: list[RuleOutcome]) -> list[Line]:
    table = [["Rule", "Since", "Before", "After", "Verdict"], *map(_cells, rules)]
    styles = ["dim", *(_VERDICT_STYLES.get(row.verdict, "dim") for row in rules)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    dates_fit = sum(widths) + 2 * (len(widths) - 1) <= _WIDTH
    lines: list[Line] = []
    for (name, since, before, after, verdict), style in zip(table, styles, strict=True):
        start = f"{name:<{widths[0]}}  " + (f"{since:<{widths[1]}}  " if dates_fit else "")
        counts = f"{before:>{widths[2]}}  {after:>{widths[3]}}  "
        lines.append([(start + counts, "" if lines else style), (verdict, style)])
    return lines


def _bars(pull_requests: list[PullRequestStats]) -> list[Line]:
    rows = pull_requests[-_PULL_REQUESTS_DRAWN:]
    most = max(row.hits for row in rows)
    scale = min(4, _BAR_WIDTH / most)
    label_width = len(f"#{rows[-1].pr}")
    lines: list[Line] = [[("Findings by pull request", "bold")]]
    lines += [[(sentence, "")] for sentence in _trend(pull_requests)]
    for row in rows:
        figures = f"{f'#{row.pr}':>{label_width}}  {row.hits:>{len(str(most))}}  "
        lines.append([(figures, ""), ("█" * max(1, round(row.hits * scale)), "cyan")])
    return lines


def _trend(pull_requests: list[PullRequestStats]) -> list[str]:
    """Counts, not the share that recurs: that nears 100% in any ledger whose classes are broad."""
    rows = pull_requests[-_PULL_REQUESTS_DRAWN:]
    sentences = []
    if (span := min(len(pull_requests) // 2, _TREND_SPAN)) > 1:
        counts = [row.hits for row in pull_requests]
        first, last = median(counts[:span]), median(counts[-span:])
        most = max(pull_requests, key=lambda row: row.hits)
        sentences.append(f"Median: {first:g} in the first {span}, {last:g} in the last {span}.")
        sentences.append(f"Most: {most.hits}, in #{most.pr}.")
    if hidden := len(pull_requests) - len(rows):
        sentences.append(f"Not drawn: {plural(hidden, 'earlier pull request')} (see `--json`).")
    return sentences


def _markdown_rules(rules: list[RuleOutcome]) -> str:
    rows = []
    for row in rules:
        name, *figures, verdict = _cells(row)
        if row.retired:
            verdict += f" {row.retired.date}: {escape_markdown(row.retired.reason)}"
        elif row.after:
            verdict = f"**{verdict}**"
        rows.append((f"`{name}`", *figures, verdict))
    return _markdown_table(("Rule", "Since", "Hits before", "Hits after", "Verdict"), "llrrl", rows)


def _markdown_table(titles: Sequence[str], sides: str, rows: Sequence[Sequence[object]]) -> str:
    rule = ["--:" if side == "r" else "---" for side in sides]
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (titles, rule, *rows))


def _mermaid(rows: list[PullRequestStats]) -> str:
    labels = ", ".join(f'"{row.pr}"' for row in rows)
    return f"""\
```mermaid
xychart-beta
    title "Findings by pull request"
    x-axis "Pull request" [{labels}]
    y-axis "Findings" 0 --> {max(row.hits for row in rows)}
    bar {[row.hits for row in rows]}
```"""
