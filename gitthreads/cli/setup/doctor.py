"""The `doctor` command."""

from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import console, on_terminal, say, say_json
from gitthreads.setup.doctor import DoctorReport, examine
from gitthreads.store.project import find_project
from gitthreads.text import one_line, plural

_STYLES = {"error": "bold red", "warning": "bold yellow", "fixed": "bold green", "": "cyan"}


def declare(parser: Parser) -> None:
    parser.add_argument("--fix", action="store_true", help="apply the fixes that are safe")
    parser.runs(_doctor, "doctor", "doctor --fix")


def _doctor(arguments: Arguments) -> int:
    report = examine(find_project(), fix=arguments.fix)
    if arguments.json:
        say_json(report.to_json())
        return report.exit_code
    rows = [("fixed", one_line(str(finding))) for finding in report.fixed]
    for finding in report.findings:
        rows += [(finding.level, one_line(str(finding))), ("", one_line(finding.hint))]
    if rows and on_terminal():
        _print_for_terminal(rows)
    elif rows:
        say("\n".join(f"{label or '  hint'}: {text}" for label, text in rows))
    if report.sources:
        say(f"Also read: {', '.join(map(str, report.sources))}.")
    if report.history_gap:
        say(f"Not read in full: {report.history_gap}.")
    say(_summary(report))
    return report.exit_code


def _print_for_terminal(rows: list[tuple[str, str]]) -> None:
    from rich.text import Text

    screen = console()
    for label, text in rows:
        pieces = Text(text, "" if label else _STYLES[""]).wrap(screen, max(20, screen.width - 9))
        for number, piece in enumerate(pieces):
            piece.rstrip()
            screen.print(Text.assemble((f"{'' if number else label:<9}", _STYLES[label]), piece))
    screen.print()


def _summary(report: DoctorReport) -> str:
    examined = f"Examined {plural(report.threads, 'thread')} and the set-up"
    levels = [finding.level for finding in report.findings]
    if not levels:
        return f"{examined}: all is well."
    counts = ", ".join(plural(levels.count(level), level) for level in dict.fromkeys(levels))
    fixable = sum(finding.fix is not None for finding in report.findings)
    return f"{examined}: {counts}." + (f" `--fix` can fix {fixable}." if fixable else "")
