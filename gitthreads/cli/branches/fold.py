"""fold."""

from gitthreads.branches.fold import fold
from gitthreads.cli.common import add_commit_flag, open_store, report_problems
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say, say_json
from gitthreads.text import plural


def declare(parser: Parser) -> None:
    add_commit_flag(parser)
    parser.runs(_fold, "fold", "fold --commit")


def _fold(arguments: Arguments) -> int:
    result = fold(open_store(), commit=arguments.commit)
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
