"""reconcile and merge-driver."""

from gitthreads.branches.merge.driver import drive
from gitthreads.branches.reconcile.run import reconcile
from gitthreads.cli.common import open_store
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import print_error, remark, say, say_json
from gitthreads.errors import FileError
from gitthreads.text import one_line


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


def _reconcile(arguments: Arguments) -> int:
    result = reconcile(open_store().repository)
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
