"""The `ledger` command and its subcommands."""

import argparse
import os
from collections.abc import Callable, Sequence

from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import (
    console,
    on_terminal,
    remark,
    say,
    say_json,
    say_result,
    warn,
)
from gitthreads.cli.rule_flags import add_rule_flags, rule_options, try_on_history
from gitthreads.errors import CommitError, located, not_committed
from gitthreads.ledger import Ledger
from gitthreads.ledger.analysis.report import text_lines
from gitthreads.ledger.errors import MalformedLedgerError
from gitthreads.ledger.file.entries import PROMPT_BUDGET, accepted, as_json
from gitthreads.ledger.statements import statement_of
from gitthreads.store.ledger_location import DEFAULT_PATH, has_ledger
from gitthreads.text import plural, printable
from gitthreads.threads.store import ThreadStore

_NONE_DUE = 11


def declare(parser: Parser) -> None:
    parser.show_examples(
        "ledger record --class file-leak --site src/export.py:88 --pr 12",
        'ledger promote --class file-leak --rule "Use a with block."',
        "ledger report",
    )

    example = "--class file-leak --site src/export.py:88 --pr 12"
    record = _command(parser, "record", "add one review finding that was fixed", _record, example)
    _class_flag(record)
    record.add_argument("--site", required=True, help="where it was found, as FILE or FILE:LINE")
    record.add_argument("--pr", required=True, metavar="N", help="the pull request's number")
    record.add_argument("--fix", metavar="SHA", help="the commit that fixed it (default: HEAD)")
    record.add_argument(
        "--thread", metavar="ID", help="the review thread (default: a hash of class, site and fix)"
    )
    record.add_argument("--summary", metavar="TEXT", help="one line for people, never for a prompt")
    record.add_argument("--date", metavar="YYYY-MM-DD", help="default: today")

    _command(parser, "classes", "count the hits in each class", _classes)
    due = _command(parser, "due", "list the classes that are due a rule", _due)
    _threshold_flag(due)

    example = '--class file-leak --rule "Use a with block."'
    promote = _command(parser, "promote", "give a class its rule, and commit", _promote, example)
    _class_flag(promote)
    promote.add_argument("--rule", required=True, metavar="TEXT", help="what to check; one line")
    add_rule_flags(promote)
    _threshold_flag(promote)
    _commit_flag(promote)

    example = '--class file-leak --reason "A linter checks it"'
    retire = _command(parser, "retire", "withdraw a rule, and commit", _retire, example)
    _class_flag(retire)
    retire.add_argument("--reason", required=True, metavar="TEXT", help="why; one line")
    _commit_flag(retire)

    checklist = _command(parser, "checklist", "print the rules", _checklist, "--base main")
    checklist.add_argument("--base", metavar="REV", help="only the rules that have landed there")

    stats = _command(parser, "stats", "print the ledger's figures", _stats, "--pr 12")
    stats.add_argument("--pr", type=int, metavar="N", help="add the figures of this pull request")
    _threshold_flag(stats)

    report = _command(parser, "report", "show whether the rules work", _report, "--format markdown")
    report.add_argument(
        "--format", choices=("text", "markdown"), default="text", help="default: text"
    )
    _threshold_flag(report)

    _command(parser, "verify", "list the ledger's bad lines", _verify)
    _threshold_flag(_command(parser, "threshold", "print the threshold and its source", _threshold))
    _command(parser, "reclaim", "remove an abandoned lock", _reclaim)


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


def _record(ledger: Ledger, arguments: Arguments) -> int:
    result = ledger.record(
        arguments.class_name,
        arguments.site,
        int(accepted("PR number", arguments.pr)),
        fix=arguments.fix,
        thread=arguments.thread,
        summary=arguments.summary and read_text(arguments.summary),
        date=arguments.date,
    )
    name = result.hit.class_name
    fields = {**result._asdict(), "hit": as_json(result.hit._asdict())}
    say_result(arguments.json, fields, f"recorded {name} {result.hit.thread}")
    for warning in result.warnings:
        warn(warning)
    if result.due:
        remark(f"{name} has {plural(result.hits, 'hit')}, and is due a rule", "note")
        remark(f"run `gitthreads ledger promote --class {name} --rule TEXT`", "hint")
    return 0


def _promote(ledger: Ledger, arguments: Arguments) -> int:
    options = {"threshold": arguments.threshold, **rule_options(arguments)}
    done = ledger.promote(arguments.class_name, read_text(arguments.rule), commit=False, **options)
    hits, needed = len(done.hits), done.threshold
    if not arguments.json:
        evidence = f"{plural(hits, 'hit')}, threshold {needed.value} from {needed.source}"
        say(f"promoted {done.rule.class_name} ({evidence})")
    rule, fixes = statement_of(done.rule, ledger.path, []), [(h.site, h.fix) for h in done.hits]
    trial = try_on_history(ThreadStore(ledger.repository), rule, fixes, as_json=arguments.json)
    fields = {"rule": as_json(done.rule._asdict()), "hits": hits, **needed.to_json(), **trial}
    return _commit_and_report(ledger, arguments, fields, "")


def _retire(ledger: Ledger, arguments: Arguments) -> int:
    retired = ledger.retire(arguments.class_name, read_text(arguments.reason), commit=False).retired
    fields: dict[str, object] = {"retired": as_json(retired._asdict())}
    return _commit_and_report(ledger, arguments, fields, f"retired {retired.class_name}")


def _reclaim(ledger: Ledger, arguments: Arguments) -> int:
    removed = ledger.reclaim()
    text = f"removed {ledger.path}.lock" if removed else "no lock to remove"
    say_result(arguments.json, {"reclaimed": removed}, text)
    return 0


def _classes(ledger: Ledger, arguments: Arguments) -> int:
    rows = ledger.classes()
    _warn_if_misnamed(ledger)
    if arguments.json:
        say_json({"classes": [as_json(row._asdict()) for row in rows]})
    elif on_terminal():
        cells = [(row.hits, row.class_name, "yes" if row.promoted else "") for row in rows]
        _print_table(cells, ("Hits", "Class", "Rule"), "no hits yet")
    else:
        _print_rows([(row.hits, row.class_name, int(row.promoted)) for row in rows])
    return 0


def _due(ledger: Ledger, arguments: Arguments) -> int:
    rows = ledger.due(threshold=arguments.threshold)
    _warn_if_misnamed(ledger)
    cells = [(row.class_name, row.hits) for row in rows]
    if arguments.json:
        needed = ledger.threshold(arguments.threshold).to_json()
        say_json({"due": [as_json(row._asdict()) for row in rows], **needed})
    elif on_terminal():
        _print_table(cells, ("Class", "Hits"), "no class is due a rule")
        if rows:
            remark(
                "write each one's rule: `gitthreads ledger promote --class C --rule TEXT`", "hint"
            )
    else:
        _print_rows(cells)
    return 0 if rows else _NONE_DUE


def _checklist(ledger: Ledger, arguments: Arguments) -> int:
    rules = ledger.checklist(base=arguments.base)
    if not rules:
        _warn_if_misnamed(ledger)
    if arguments.json:
        say_json({"rules": [as_json(rule._asdict()) for rule in rules], "base": arguments.base})
    elif not on_terminal():
        _print_rows([(rule,) for rule in rules])
    elif rules:
        from rich.padding import Padding

        screen = console()
        for rule in rules:
            screen.print(rule.class_name, style="bold")
            screen.print(Padding(printable(rule.text), (0, 0, 0, 2), expand=False))
    else:
        remark("no rules yet")
    return 0


def _stats(ledger: Ledger, arguments: Arguments) -> int:
    figures = ledger.stats(pr=arguments.pr, threshold=arguments.threshold).to_json()
    rows = [(key.replace("_", "-"), value) for key, value in figures.items()]
    if arguments.json:
        say_json(figures)
    elif on_terminal():
        say("\n".join(f"{key:<18}{value}" for key, value in rows if value is not None))
    else:
        # Scripts written for pattern-ledger.sh expect a number in every row, after `absent` too.
        _print_rows([(key, value or 0) for key, value in rows])
    return 0


def _report(ledger: Ledger, arguments: Arguments) -> int:
    result = ledger.report(threshold=arguments.threshold)
    if arguments.json:
        say_json(result.to_json())
    elif arguments.format == "markdown":
        say(result.markdown())
    elif on_terminal():
        from rich.text import Text

        lines = ([(printable(text), style) for text, style in one] for one in text_lines(result))
        console().print(*(Text.assemble(*line) for line in lines), sep="\n")
    else:
        say(result.text())
    return 0


def _verify(ledger: Ledger, arguments: Arguments) -> int:
    found = ledger.verify()
    messages = [(line, located(cause, ledger.path, line)) for line, cause in found.problems]
    if arguments.json:
        problems = [{"path": ledger.path, "line": line, "message": text} for line, text in messages]
        say_json({"path": ledger.path, **found._asdict(), "problems": problems})
    else:
        _print_rows([(text,) for _, text in messages])
    for line in found.stray_lines:
        warn(located("this hit is outside the markers, so it is not counted", ledger.path, line))
    if found.problems:
        raise MalformedLedgerError(
            f"nothing is counted until {plural(len(found.problems), 'problem')} "
            f"{'is' if len(found.problems) == 1 else 'are'} fixed",
            path=ledger.path,
            line=found.problems[0].line,
            hint="edit the file, or after a merge run `gitthreads reconcile`",
        )
    if (found.checklist_bytes or 0) > PROMPT_BUDGET:
        ledger.checklist()  # raises the error that says so
    if not arguments.json:
        counts = f"{plural(found.hits or 0, 'hit')}, {plural(found.rules or 0, 'rule')}"
        say(f"ok {counts}; the checklist takes {found.checklist_bytes} of {PROMPT_BUDGET} bytes")
    return 0


def _threshold(ledger: Ledger, arguments: Arguments) -> int:
    needed = ledger.threshold(arguments.threshold)
    say_result(arguments.json, needed.to_json(), f"{needed.value} {needed.source}")
    return 0


def _commit_and_report(
    ledger: Ledger, arguments: Arguments, fields: dict[str, object], text: str
) -> int:
    """The result stands, and is printed, even when the commit fails."""
    commit = failure = None
    try:
        commit = ledger.commit() if arguments.commit else None
    except CommitError as error:
        failure = error
    say_result(arguments.json, {**fields, "commit": commit}, text)
    if failure:
        raise failure
    if os.path.isabs(ledger.path) and arguments.commit:
        warn(not_committed("the ledger is outside this repository").message)
    elif commit and not arguments.json:
        remark(
            f"committed {commit[:7]}; other clones follow once it is on the default branch", "note"
        )
    return 0


def _warn_if_misnamed(ledger: Ledger) -> None:
    """A mistyped name must not read as a ledger with nothing in it."""
    if ledger.path != DEFAULT_PATH and not has_ledger(ledger.repository, ledger.path):
        warn(located("there is no such ledger", ledger.path, None))


def _print_rows(rows: Sequence[Sequence[object]]) -> None:
    if rows:
        say("\n".join("\t".join(map(str, row)) for row in rows))


def _print_table(rows: Sequence[Sequence[object]], titles: Sequence[str], when_empty: str) -> None:
    if not rows:
        remark(when_empty)
        return
    from rich.table import Table

    table = Table(box=None, pad_edge=False)
    for title, sample in zip(titles, rows[0], strict=True):
        table.add_column(title, justify="right" if isinstance(sample, int) else "left")
    for row in rows:
        table.add_row(*(printable(str(cell)) for cell in row))
    console().print(table)
