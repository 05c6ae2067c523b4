"""The `route` command."""

import argparse
from functools import partial

from gitthreads.briefing.router import mark_resumed, route
from gitthreads.cli.common import add_writer_flags, open_store, report_write
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser, run_command
from gitthreads.cli.registry import COMMANDS
from gitthreads.cli.threads.resume import show_briefing
from gitthreads.errors import UsageError

_STATUS_FLAGS = ("--open", "--active", "--resolved", "--all", "--status")


def declare(parser: Parser) -> None:
    parser.add_argument(
        "words",
        nargs=argparse.REMAINDER,
        metavar="ARGS",
        help="nothing, an id, a new title, list …, show REF, resume REF, search WORDS, "
        "close ID TEXT, open TITLE or help; - reads stdin",
    )
    add_writer_flags(parser)
    parser.runs(_route, "route", "route gateway-timeouts", "route Why is the import slow")


def _route(arguments: Arguments) -> int:
    store = open_store()
    words = _without_own_flags(arguments)
    words = [read_text("-")] if words == ["-"] else words
    action = route(store, words)
    author, commit = arguments.author, arguments.commit
    if action.kind == "resume":
        write = partial(mark_resumed, store, action.ref or "")
        return report_write(arguments, write, show_briefing)
    if action.kind == "help":
        return run_command(["help", *(action.options or ["route"])])
    if action.title in COMMANDS and not " ".join(words).startswith("open"):
        raise UsageError(
            f"{action.title} is a command, so nothing was opened",
            hint=f"run `gitthreads {action.title}`",
        )
    # The other actions are commands, with prompts and output of their own.
    command = [action.kind, *(["--json"] if arguments.json else [])]
    if action.kind in ("open", "close"):
        command += [f"--author={author}"] if author else []
        command += {True: ["--commit"], False: ["--no-commit"], None: []}[commit]
    if action.kind == "list" and not any(word.startswith(_STATUS_FLAGS) for word in action.options):
        command.append("--all")
    command += [f"--resolution={action.resolution}"] if action.resolution else []
    command += ["--learn"] if action.learn else []
    command += [action.ref] if action.ref else []
    command += ["--", action.title] if action.title else []
    return run_command([*command, *action.options])


def _without_own_flags(arguments: Arguments) -> list[str]:
    """argparse.REMAINDER also collects route's own flags, which must not end up in a title."""
    words: list[str] = arguments.words
    if words[:1] == ["--"]:
        return words[1:]
    own = Parser(prog="gitthreads route", add_help=False)
    add_writer_flags(own)
    own.add_argument("--json", action="store_true")
    return own.parse_known_args(words, arguments)[1]
