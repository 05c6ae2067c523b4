"""The ledger report, drawn with bars for a terminal and with Mermaid for markdown."""

from collections.abc import Sequence
from typing import NamedTuple

from gitthreads.config.agents_toml import Threshold
from gitthreads.formats.markdown.escape import escape_markdown
from gitthreads.git.repository import Repository
from gitthreads.ledger.analysis import counting
from gitthreads.ledger.analysis.counting import ClassCount, PullRequestStats, Stats
from gitthreads.ledger.analysis.verdicts import RuleOutcome, rule_outcomes
from gitthreads.ledger.file.grammar import LedgerDocument
from gitthreads.ledger.file.storage import AsLedgerError
from gitthreads.text import plural

Line = list[tuple[str, str]]  # pieces of text, each with a style

_NO_LEDGER = "No ledger yet. `gitthreads ledger record` starts one."
_NO_HISTORY = "? marks a rule older than this clone's history of the ledger."
_PULL_REQUESTS_DRAWN = 20
_WIDTH = 80
_BAR_WIDTH = 48
_VERDICT_STYLES = {"recurring": "bold red", "holding": "green"}


class Report(NamedTuple):
    """`rules` has those that need attention first, and the retired ones last."""

    stats: Stats
    rules: list[RuleOutcome]
    pull_requests: list[PullRequestStats]
    due: list[ClassCount]

    def text(self) -> str:
        return "\n".join("".join(piece for piece, _ in line) for line in text_lines(self))

    def markdown(self) -> str:
        if not self.stats.present:
            return _NO_LEDGER
        parts = ["## Pattern ledger", f"{_totals(self)}.", "### Rules"]
        parts.append(_markdown_rules(self.rules) if self.rules else "No rules yet.")
        if any(row.after is None for row in self.rules):
            parts.append(_NO_HISTORY)
        if rows := self.pull_requests[-_PULL_REQUESTS_DRAWN:]:
            cells = [(f"#{row.pr}", row.hits, row.recurring, _share([row])) for row in rows]
            table = _markdown_table(
                ("Pull request", "Findings", "Recurring", "Share"), "lrrr", cells
            )
            parts += ["### Findings by pull request", _mermaid(rows), *_trend(self.pull_requests)]
            parts.append(table)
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
    with AsLedgerError():
        rules = rule_outcomes(repository, path, document)
    rules.sort(key=lambda row: (row.retired or (), -(row.after or 0), row.rule))
    trend = counting.count_pull_requests(document.hits, threshold.value)
    return Report(stats, rules, trend, counting.count_due(document, threshold.value))


def text_lines(report: Report) -> list[Line]:
    if not report.stats.present:
        return [[(_NO_LEDGER, "")]]
    blocks = [[[(f"Pattern ledger: {_totals(report)}", "bold")]], _rule_table(report.rules)]
    if report.pull_requests:
        blocks.append(_bars(report.pull_requests))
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


def _cells(row: RuleOutcome) -> list[str]:
    verdict = row.verdict
    if verdict == "holding":
        verdict += f", {plural(row.later_prs or 0, 'PR')}"
    if row.before is None:
        return [row.rule.class_name, "?", "?", "?", verdict]
    since = row.date or "uncommitted"
    return [row.rule.class_name, since, str(row.before), str(row.after), verdict]


def _rule_table(rules: list[RuleOutcome]) -> list[Line]:
    if not rules:
        return [[("No rules yet.", "")]]
    table = [["Rule", "Since", "Before", "After", "Verdict"], *map(_cells, rules)]
    styles = ["bold", *(_VERDICT_STYLES.get(row.verdict, "dim") for row in rules)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    dates_fit = sum(widths) + 2 * (len(widths) - 1) <= _WIDTH
    lines: list[Line] = []
    for (name, since, before, after, verdict), style in zip(table, styles, strict=True):
        start = f"{name:<{widths[0]}}  " + (f"{since:<{widths[1]}}  " if dates_fit else "")
        counts = f"{before:>{widths[2]}}  {after:>{widths[3]}}  "
        lines.append([(start + counts, "" if lines else style), (verdict, style)])
    if any(row.after is None for row in rules):
        lines.append([(_NO_HISTORY, "dim")])
    return lines


def _bars(pull_requests: list[PullRequestStats]) -> list[Line]:
    rows = pull_requests[-_PULL_REQUESTS_DRAWN:]
    most = max(row.hits for row in rows)
    scale = min(4, _BAR_WIDTH / most)
    label_width = len(f"#{rows[-1].pr}")
    legend = [("█", "red"), (" recurring  ", ""), ("░", "cyan"), (" other", "")]
    lines: list[Line] = [[("Findings by pull request   ", "bold"), *legend]]
    for row in rows:
        # A part that is not zero is never rounded away.
        full, light = (
            max(1, round(count * scale)) if count else 0
            for count in (row.recurring, row.hits - row.recurring)
        )
        figures = f"{f'#{row.pr}':>{label_width}}  {row.hits:>{len(str(most))}}  {_share([row]):>4}"
        lines.append([(f"{figures}  ", ""), ("█" * full, "red"), ("░" * light, "cyan")])
    return lines + [[(sentence, "")] for sentence in _trend(pull_requests)]


def _share(rows: list[PullRequestStats]) -> str:
    return f"{sum(row.recurring for row in rows) / sum(row.hits for row in rows):.0%}"


def _trend(pull_requests: list[PullRequestStats]) -> list[str]:
    rows = pull_requests[-_PULL_REQUESTS_DRAWN:]
    sentences = []
    if (half := len(rows) // 2) > 1:
        earlier, later = _share(rows[-2 * half : -half]), _share(rows[-half:])
        sentences.append(f"Recurring: {later} in the last {half}, {earlier} in the {half} before.")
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
    # The second series is drawn over the first, which makes a stacked bar.
    return f"""\
```mermaid
%%{{init: {{"themeVariables": {{"xyChart": {{"plotColorPalette": "#9db4c8, #d1242f"}}}}}}}}%%
xychart-beta
    title "Findings, with the recurring ones in red"
    x-axis "Pull request" [{labels}]
    y-axis "Findings" 0 --> {max(row.hits for row in rows)}
    bar {[row.hits for row in rows]}
    bar {[row.recurring for row in rows]}
```"""
