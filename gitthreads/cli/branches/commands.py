"""verify, diff, fold, reconcile and merge-driver."""

from gitthreads.branches.report.layout import ReportLayout, as_annotations, as_markdown, as_text
from gitthreads.cli.common import add_commit_flag, open_store, report_problems
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import on_terminal, print_error, remark, say, say_json
from gitthreads.errors import FileError
from gitthreads.text import one_line, plural

_REDACT = "put it back; to redact, commit with `--trailer 'Threads-Rewrite: REASON'`"
_REDACT_STAGED = _REDACT + ", and skip this check"


def declare_verify(parser: Parser) -> None:
    _add_report_flags(parser)
    parser.add_argument("--staged", action="store_true", help="what is staged, against HEAD")
    parser.runs(_verify, "verify", "verify --base origin/main --format github")


def declare_diff(parser: Parser) -> None:
    _add_report_flags(parser)
    parser.runs(_diff, "diff", "diff --base origin/main --format markdown")


def declare_fold(parser: Parser) -> None:
    add_commit_flag(parser)
    parser.runs(_fold, "fold", "fold --commit")


def declare_reconcile(parser: Parser) -> None:
    parser.runs(_reconcile, "reconcile")


def declare_merge_driver(parser: Parser) -> None:
    parser.add_argument("base", metavar="BASE", help="the common ancestor; empty if there is none")
    parser.add_argument("ours", metavar="OURS", help="our version, which the result replaces")
    parser.add_argument("theirs", metavar="THEIRS", help="their version")
    parser.add_argument("path", metavar="PATH", help="the file's path in the repository")
    parser.add_argument(
        "marker_size", metavar="SIZE", nargs="?", type=int, default=7, help="of conflict markers"
    )
    parser.runs(_merge_driver, "merge-driver %O %A %B %P %L")


def _add_report_flags(parser: Parser) -> None:
    parser.add_argument("--base", metavar="REV", help="default: the default branch")
    parser.add_argument(
        "--format",
        choices=("text", "markdown", "github"),
        default="text",
        help="github prints annotations for a workflow",
    )


def _verify(arguments: Arguments) -> int:
    from gitthreads.branches.report.verify import verification_layout

    verification = open_store().verify(arguments.base, staged=arguments.staged)
    if arguments.json:
        say_json(verification.to_json())
    else:
        _print(verification_layout(verification), arguments.format)
        if any(finding.lost for finding in verification.errors):
            remark(_REDACT_STAGED if arguments.staged else _REDACT, "hint")
    return 0 if verification.ok else 1


def _diff(arguments: Arguments) -> int:
    from gitthreads.branches.report.diff import diff_layout

    found = open_store().diff(arguments.base)
    if arguments.json:
        say_json(found.to_json())
    else:
        _print(diff_layout(found), arguments.format)
    return FileError.exit_code if found.problems else 0


def _print(layout: ReportLayout, form: str) -> None:

    if form == "text" and on_terminal():
        from gitthreads.cli.render.branch_report import print_layout

        print_layout(layout)
    else:
        say({"text": as_text, "markdown": as_markdown, "github": as_annotations}[form](layout))


def _fold(arguments: Arguments) -> int:
    result = open_store().fold(commit=arguments.commit)
    if arguments.json:
        say_json(result.to_json())
    elif result.fragments or result.files or result.commit:
        said = f"folded {plural(len(result.fragments), 'fragment')}"
        if result.files:
            said += f", and wrote {plural(len(result.files), 'file')}"
        say(said + (f"; committed as {result.commit[:7]}" if result.commit else ""))
    elif not result.problems:
        remark("nothing to fold")
    return report_problems(result.problems)


def _reconcile(arguments: Arguments) -> int:
    result = open_store().reconcile()
    if arguments.json:
        say_json(result.to_json())
        return 1 if result.conflicts else 0
    for old, new, title in result.renamed:
        say(one_line(f"renamed {old} to {new}: {one_line(title, 100)}"))
    for path in result.staged:
        say(f"staged {one_line(path)}")
    for warning in result.warnings:
        remark(one_line(warning), "warning")
    for advice in result.advice:
        remark(advice, "note")
    for problem in result.conflicts:
        print_error(FileError(problem.cause, path=problem.path, hint=problem.hint))
    if result.conflicts:
        return 1
    if not result.staged:
        remark("Nothing to reconcile.")
    elif result.operation:
        remark(f"carry on with `git {result.operation} --continue`", "hint")
    return 0


def _merge_driver(arguments: Arguments) -> int:
    from gitthreads.branches.merge.driver import drive

    path, size = arguments.path, arguments.marker_size
    files = (arguments.base, arguments.ours, arguments.theirs)
    conflict = drive(*files, path, size, lambda text: remark(f"gitthreads: {path}: {text}"))
    if arguments.json:
        say_json({"path": path, "conflict": conflict})
    elif conflict:
        remark(f"gitthreads: {path}: {conflict}")
        by_hand = "resolve it by hand, then " if conflict.startswith("both sides") else ""
        remark(f"{by_hand}run `gitthreads reconcile`", "hint")
    return 1 if conflict else 0
