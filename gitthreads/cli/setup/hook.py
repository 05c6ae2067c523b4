"""The `hook` command, for `--help` only: main.py runs a hook without building a parser."""

from gitthreads.agents.hooks.run import HOOKS, run_hook
from gitthreads.cli.parser import Parser


def declare(parser: Parser) -> None:
    names = f"{', '.join(HOOKS[:-1])} or {HOOKS[-1]}"
    parser.add_argument("name", metavar="NAME", help=names)
    parser.runs(
        lambda arguments: run_hook([arguments.name]), "hook session-start </dev/null", json=False
    )
