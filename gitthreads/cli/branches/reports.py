"""verify and diff."""

from gitthreads.branches.report.diff import diff, diff_layout
from gitthreads.branches.report.layout import ReportLayout, as_annotations, as_markdown, as_text
from gitthreads.branches.report.verify import verification_layout, verify
from gitthreads.cli.common import open_store
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import on_terminal, remark, say, say_json
from gitthreads.errors import FileError

_REDACT = "put it back; to redact, commit with `--trailer 'Threads-Rewrite: REASON'`"
_REDACT_STAGED = _REDACT + ", and skip this check"


def declare_verify(parser: Parser) -> None:
    _add_report_flags(parser)
    parser.add_argument("--staged", action="store_true", help="what is staged, against HEAD")
    parser.runs(_verify, "verify", "verify --base origin/main --format github")


def declare_diff(parser: Parser) -> None:
    _add_report_flags(parser)
    parser.runs(_diff, "diff", "diff --base origin/main --format markdown")


def _add_report_flags(parser: Parser) -> None:
    parser.add_argument("--base", metavar="REV", help="default: the default branch")
    parser.add_argument(
        "--format",
        choices=("text", "markdown", "github"),
        default="text",
        help="github prints annotations for a workflow",
    )


def _verify(arguments: Arguments) -> int:
    verification = verify(open_store().repository, arguments.base, staged=arguments.staged)
    if arguments.json:
        say_json(verification.to_json())
    else:
        _print(verification_layout(verification), arguments.format)
        if any(finding.lost for finding in verification.errors):
            remark(_REDACT_STAGED if arguments.staged else _REDACT, "hint")
    return 0 if verification.ok else 1


def _diff(arguments: Arguments) -> int:
    found = diff(open_store().repository, arguments.base)
    if arguments.json:
        say_json(found.to_json())
    else:
        _print(diff_layout(found), arguments.format)
    return FileError.exit_code if found.problems else 0


def _print(layout: ReportLayout, form: str) -> None:
    if form == "text" and on_terminal():
        from gitthreads.cli.render.branch_report import print_layout  # loads rich

        print_layout(layout)
    else:
        say({"text": as_text, "markdown": as_markdown, "github": as_annotations}[form](layout))
