"""surface, handoff and route."""

import argparse

from gitthreads.cli.common import add_writer_flags, open_store, report_problems, report_write
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser, run_command
from gitthreads.cli.registry import COMMANDS
from gitthreads.cli.render.output import remark, say_json
from gitthreads.cli.threads.read import say_laid_out, show_briefing
from gitthreads.errors import FileError, UsageError

_STATUS_FLAGS = ("--open", "--active", "--resolved", "--all", "--status")


def declare_surface(parser: Parser) -> None:
    parser.runs(_surface, "surface")


def declare_handoff(parser: Parser) -> None:
    parser.add_argument("--output", metavar="FILE", help="write it there rather than print it")
    parser.add_argument("--max-chars", metavar="N", type=int, default=6000, help="default: 6000")
    parser.add_argument("--check", action="store_true", help="run the waits, and give verdicts")
    parser.add_argument("--detail", action="store_true", help="each thread's last three entries")
    parser.runs(_handoff, "handoff --output HANDOFF.md")


def declare_route(parser: Parser) -> None:
    parser.add_argument(
        "words",
        nargs=argparse.REMAINDER,
        metavar="ARGS",
        help="nothing, an id, a new title, list …, show REF, resume REF, search WORDS, "
        "close ID TEXT, open TITLE or help; - reads stdin",
    )
    add_writer_flags(parser)
    parser.runs(_route, "route", "route gateway-timeouts", "route Why is the import slow")


def _surface(arguments: Arguments) -> int:
    surface = open_store().surface()
    if arguments.json:
        say_json(surface.to_json())
    elif surface:
        say_laid_out(str(surface))
    return FileError.exit_code if surface.problems else 0


def _handoff(arguments: Arguments) -> int:
    handoff = open_store().handoff(
        max_chars=arguments.max_chars,
        detail=arguments.detail,
        check=arguments.check,
        output=arguments.output,
    )
    if arguments.json:
        say_json(handoff.to_json())
    elif arguments.output:
        remark(f"wrote {arguments.output} ({len(handoff.text)} characters)")
    else:
        say_laid_out(handoff.text)
    return report_problems(handoff.problems)


def _route(arguments: Arguments) -> int:
    store = open_store()
    words = _without_own_flags(arguments)
    words = [read_text("-")] if words == ["-"] else words
    action = store.route(words)
    author, commit = arguments.author, arguments.commit
    if action.kind == "resume":
        return report_write(
            arguments,
            lambda: [store.mark_resumed(action.ref or "", author=author, commit=commit)],
            show_briefing,
        )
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
