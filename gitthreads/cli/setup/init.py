"""init."""

from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import remark, say, say_json
from gitthreads.git.repository import Repository
from gitthreads.init.initialise import initialise, undo


def declare(parser: Parser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--auto-commit", action="store_true", help="commit after every write")
    mode.add_argument(
        "--undo", action="store_true", help="remove the merge driver and attributes; threads stay"
    )
    parser.runs(_init, "init")


def _init(arguments: Arguments) -> int:
    repository = Repository.discover()
    if arguments.undo:
        changes = undo(repository)
    else:
        changes = initialise(repository, auto_commit=arguments.auto_commit)
    if arguments.json:
        say_json({"changes": changes})
    elif changes:
        say("\n".join(changes))
    else:
        remark("nothing to undo" if arguments.undo else "already set up")
    return 0
