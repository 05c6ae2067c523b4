"""The `hook` command, for `--help` only: main.py runs a hook without building a parser."""

from gitthreads.agents.hooks.run import run_hook
from gitthreads.cli.parser import Parser


def declare(parser: Parser) -> None:
    parser.add_argument(
        "name", metavar="NAME", help="session-start, prompt, file, warn, gate-pr or stop"
    )
    parser.runs(
        lambda arguments: run_hook([arguments.name]), "hook session-start </dev/null", json=False
    )
