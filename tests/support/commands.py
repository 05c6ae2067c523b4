"""The command line, as its parsers declare it."""

from functools import cache

from gitthreads.cli.parser import build_parser
from gitthreads.cli.registry import ALIASES, COMMANDS


@cache
def parsers():
    """Each command that can be run, such as `ledger record`, with its parser."""
    found = {}
    for name in (*COMMANDS, *ALIASES):
        parser = build_parser(ALIASES.get(name, name))
        inner = {f"{name} {word}": one for word, one in parser.subcommands.items()}
        found |= inner or {name: parser}
    return found


def arguments_of(parser):
    return [action for action in parser._actions if action.dest != "help"]
