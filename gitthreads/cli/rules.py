"""The `rules` and `lint` commands."""

from gitthreads.branches.report.layout import (
    Detail,
    ReportItem,
    ReportLayout,
    as_annotations,
    as_markdown,
)
from gitthreads.cli.common import open_store, report_problems
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say, say_json
from gitthreads.errors import UsageError
from gitthreads.knowledge.rule_terms import RuleTerms
from gitthreads.knowledge.statement import Statement
from gitthreads.rules.lint import Lint, lint, list_rules
from gitthreads.rules.rule import origin_of
from gitthreads.rules.trial import Trial, try_rules
from gitthreads.rules.violations import Violation
from gitthreads.text import one_line, plural

_NO_CHECKS = "No rule that binds here has a check."


def declare_rules(parser: Parser) -> None:
    parser.runs(_rules, "rules")


def declare_lint(parser: Parser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("--base", metavar="REV", help="default: the default branch")
    what.add_argument("--staged", action="store_true", help="what is staged, against HEAD")
    what.add_argument("--all", action="store_true", help="every line, however old")
    about = "say what each rule would have stopped in the last N commits"
    what.add_argument("--history", type=int, metavar="N", help=about)
    parser.add_argument(
        "--format",
        choices=("text", "markdown", "github"),
        default="text",
        help="github prints annotations for a workflow",
    )
    about = "also check the rules that have landed in this clone; may be repeated"
    parser.add_argument("--rules", action="append", default=[], metavar="PATH", help=about)
    parser.runs(_lint, "lint", "lint --staged", "lint --history 200")


def _rules(arguments: Arguments) -> int:
    rules = list_rules(open_store())
    if arguments.json:
        problems = [problem.to_json() for problem in rules.problems]
        say_json({"rules": [rule.to_json() for rule in rules], "problems": problems})
    elif rules:
        say("\n".join(_rule_text(rule, []) for rule in rules))
    else:
        remark("No rule binds here. Record one: `gitthreads append ID TEXT --type constraint`")
    return report_problems(rules.problems)


def _lint(arguments: Arguments) -> int:
    if arguments.history is not None:
        return _history(arguments)
    found = lint(
        open_store(),
        arguments.base,
        staged=arguments.staged,
        all=arguments.all,
        rules=arguments.rules,
        shared=arguments.format != "text",
    )
    if arguments.json:
        say_json(found.to_json())
    elif arguments.format == "text":
        for one in found.violations:
            cause = one.cause.replace("adds", "has", 1) if arguments.all else one.cause
            say(f"{one.place}: {_said(one)} ({origin_of(one.rule)})\n  {cause}")
        remark(_summary(found))
    else:
        say({"markdown": as_markdown, "github": as_annotations}[arguments.format](_layout(found)))
    unreadable = report_problems(found.problems)
    return 1 if found.violations else unreadable


def _history(arguments: Arguments) -> int:
    if arguments.format != "text":
        raise UsageError("--history has no other --format", hint="use --json")
    if arguments.rules:
        raise UsageError("--history cannot go with --rules", hint="link that clone instead")
    trials = try_rules(open_store(), arguments.history)
    if arguments.json:
        say_json({"trials": [trial.to_json() for trial in trials]})
    elif trials:
        say("\n\n".join(map(_trial_text, trials)))
    else:
        remark(_NO_CHECKS)
    return 0


def _trial_text(trial: Trial) -> str:
    return _rule_text(trial.rule, [*trial.lines(), *(f"warning: {w}" for w in trial.warnings)])


def _rule_text(rule: Statement, below: list[str]) -> str:
    terms = one_line(str(RuleTerms(rule.scope, rule.checks)))
    head = f"{one_line(rule.text, 1000)} ({origin_of(rule)})"
    return "\n  ".join(filter(None, [head, terms, *below]))


def _said(violation: Violation) -> str:
    return one_line(violation.rule.text, 300)


def _summary(found: Lint) -> str:
    count = plural(len(found.violations), "violation") if found.violations else "No violation"
    text = f"{count} of {plural(found.rules, 'checked rule')}." if found.rules else ""
    waiting = f" {plural(found.unlanded, 'rule')} on this branch will bind once landed."
    return (text or _NO_CHECKS) + waiting * bool(found.unlanded)


def _layout(found: Lint) -> ReportLayout:
    broken = [
        ReportItem(
            "breaks a rule at", one.place, _said(one), _details(one), "error", one.path, one.line
        )
        for one in found.violations
    ]
    unreadable = [
        ReportItem("not checked", one.path, one.cause, [], "warning", one.path, one.line)
        for one in found.problems
    ]
    return ReportLayout(_summary(found), {"Broken rules": broken, "Unreadable": unreadable})


def _details(violation: Violation) -> list[Detail]:
    return [Detail("cause", violation.cause), Detail("from", origin_of(violation.rule))]
