"""`gitthreads ledger`: its commands and their flags."""

import argparse
import os
from collections.abc import Callable

from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import warn
from gitthreads.cli.reviews import ledger_steps
from gitthreads.cli.rule_flags import add_rule_flags
from gitthreads.ledger import Ledger


def declare(parser: Parser) -> None:
    parser.show_examples(
        "ledger record --class file-leak --site src/export.py:88 --pr 12",
        'ledger promote --class file-leak --rule "Use a with block."',
        "ledger report",
    )

    example = "--class file-leak --site src/export.py:88 --pr 12"
    record = _command(
        parser, "record", "add one review finding that was fixed", ledger_steps.record, example
    )
    _class_flag(record)
    record.add_argument("--site", required=True, help="where it was found, as FILE or FILE:LINE")
    record.add_argument("--pr", required=True, metavar="N", help="the pull request's number")
    record.add_argument("--fix", metavar="SHA", help="the commit that fixed it (default: HEAD)")
    record.add_argument(
        "--thread", metavar="ID", help="the review thread (default: a hash of class, site and fix)"
    )
    record.add_argument("--summary", metavar="TEXT", help="one line for people, never for a prompt")
    record.add_argument("--date", metavar="YYYY-MM-DD", help="default: today")

    _command(parser, "classes", "count the hits in each class", ledger_steps.classes)
    due = _command(parser, "due", "list the classes that are due a rule", ledger_steps.due)
    _threshold_flag(due)

    example = '--class file-leak --rule "Use a with block."'
    promote = _command(
        parser, "promote", "give a class its rule, and commit", ledger_steps.promote, example
    )
    _class_flag(promote)
    promote.add_argument("--rule", required=True, metavar="TEXT", help="what to check; one line")
    add_rule_flags(promote)
    _threshold_flag(promote)
    _commit_flag(promote)

    example = '--class file-leak --reason "A linter checks it"'
    retire = _command(parser, "retire", "withdraw a rule, and commit", ledger_steps.retire, example)
    _class_flag(retire)
    retire.add_argument("--reason", required=True, metavar="TEXT", help="why; one line")
    _commit_flag(retire)

    checklist = _command(
        parser, "checklist", "print the rules", ledger_steps.checklist, "--base main"
    )
    checklist.add_argument("--base", metavar="REV", help="only the rules that have landed there")

    stats = _command(parser, "stats", "print the ledger's figures", ledger_steps.stats, "--pr 12")
    stats.add_argument("--pr", type=int, metavar="N", help="add the figures of this pull request")
    _threshold_flag(stats)

    report = _command(
        parser, "report", "show whether the rules work", ledger_steps.report, "--format markdown"
    )
    report.add_argument(
        "--format", choices=("text", "markdown"), default="text", help="default: text"
    )
    _threshold_flag(report)

    _command(parser, "verify", "list the ledger's bad lines", ledger_steps.verify)
    _threshold_flag(
        _command(parser, "threshold", "print the threshold and its source", ledger_steps.threshold)
    )
    _command(parser, "reclaim", "remove an abandoned lock", ledger_steps.reclaim)


def _command(
    group: Parser, name: str, summary: str, run: Callable[[Ledger, Arguments], int], flags: str = ""
) -> Parser:
    def open_and_run(arguments: Arguments) -> int:
        path = arguments.ledger and os.path.abspath(arguments.ledger)
        ledger = Ledger.discover(file=path)
        ledger.notify = warn
        return run(ledger, arguments)

    parser = group.subcommand(name, summary)
    parser.runs(open_and_run, f"ledger {name} {flags}".strip())
    parser.add_argument("--ledger", metavar="FILE", help="use this ledger file")
    if name in ("record", "promote", "retire"):
        parser.takes_allow_secret()
    return parser


def _class_flag(parser: Parser) -> None:
    parser.add_argument(
        "--class", dest="class_name", required=True, metavar="CLASS", help="the kind of defect"
    )


def _threshold_flag(parser: Parser) -> None:
    parser.add_argument("--threshold", type=int, metavar="N", help="the hits that make a pattern")


def _commit_flag(parser: Parser) -> None:
    parser.add_argument(
        "--commit",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="commit the ledger alone (the default)",
    )
