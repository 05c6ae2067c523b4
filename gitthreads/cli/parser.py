"""Building the parser of the one command that was typed.

A command's `declare` function adds its arguments, and calls `parser.runs(function, example)`.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from typing import Any, NoReturn

from gitthreads.cli.registry import ALIASES, COMMANDS, INSTEAD, all_commands, short_help
from gitthreads.cli.render.output import say
from gitthreads.errors import UsageError
from gitthreads.secrets import allow_secrets

Arguments = argparse.Namespace


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        # A fixed width also keeps argparse from importing shutil on every run.
        super().__init__(prog, max_help_position=28, width=79)


def _with_one_value(base: type[argparse.Action]) -> type[argparse.Action]:
    """The action, refusing a second value where argparse would silently keep the last."""

    def call(
        self: argparse.Action, parser: Any, namespace: Arguments, values: Any, flag: Any = None
    ) -> None:
        base.__call__(self, parser, namespace, values, flag)
        if flag:
            value = getattr(namespace, self.dest)
            given = vars(namespace).setdefault("_given", {})
            first_flag, first = given.setdefault(self.dest, (flag, value))
            if first != value and first_flag == flag:
                parser.error(f"{flag} takes one value, and was given more than once")
            elif first != value:
                parser.error(f"give {first_flag} or {flag}, not both")

    return type(base.__name__, (base,), {"__call__": call})


_ONE_VALUE: dict[Any, type[argparse.Action]] = {
    **dict.fromkeys((None, "store"), _with_one_value(argparse._StoreAction)),
    "store_const": _with_one_value(argparse._StoreConstAction),
    argparse.BooleanOptionalAction: _with_one_value(argparse.BooleanOptionalAction),
}


class Parser(argparse.ArgumentParser):
    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a later release adds a flag.
        super().__init__(formatter_class=_Formatter, allow_abbrev=False, **options)
        for name, action in _ONE_VALUE.items():
            self.register("action", name, action)
        self.subcommands: dict[str, Parser] = {}
        self.hints: dict[str, str] = {}  # what to add to an error that has these words
        self._group: argparse._SubParsersAction[Parser] | None = None

    def runs(self, run: Callable[[Arguments], int], *examples: str, json: bool = True) -> None:
        """Name the function that carries the command out, and give examples for `--help`."""
        self.set_defaults(run=run)
        self.show_examples(*examples)
        if json:
            self.add_argument("--json", action="store_true", help="print one JSON object")

    def takes_allow_secret(self) -> None:
        about = "store text even if it looks like a secret"
        self.add_argument("--allow-secret", action="store_true", help=about)

    def show_examples(self, *examples: str) -> None:
        title = "examples:" if len(examples) > 1 else "example:"
        self.epilog = "\n  ".join([title, *(f"gitthreads {example}" for example in examples)])

    def subcommand(self, name: str, summary: str, *aliases: str) -> Parser:
        if self._group is None:
            self._group = self.add_subparsers(metavar="COMMAND", required=True)
        parser = self._group.add_parser(
            name, help=summary, description=_sentence(summary), aliases=aliases
        )
        self.subcommands.update(dict.fromkeys((name, *aliases), parser))
        return parser

    def error(self, message: str) -> NoReturn:
        hint = f"see `{self.prog} --help`"
        if message.endswith((": TEXT", ": TITLE", ": WORDS")):
            hint += "; text that starts with a dash needs `--` before it"
        hint += "".join(f"; {more}" for sign, more in self.hints.items() if sign in message)
        raise UsageError(message, hint=hint)


def build_parser(name: str) -> Parser:
    place, summary = COMMANDS[name]
    module = import_module(f"gitthreads.cli.{place}")
    about = f"{_sentence(summary)}\n{INSTEAD.get(name, '')}".strip()
    parser = Parser(prog=f"gitthreads {name}", description=about)
    declare = getattr(module, f"declare_{name.replace('-', '_')}", None) or module.declare
    declare(parser)
    return parser


def run_command(words: list[str]) -> int:
    if words[0] == "help":
        words = ["--help", *words[1:]] if words[1:2] == ["--all"] else [*words[1:], "--help"]
    if words[0] in ("-h", "--help"):
        say(all_commands() if "--all" in words else short_help())
        return 0
    name, rest = ALIASES.get(words[0], words[0]), words[1:]
    if name not in COMMANDS:
        raise _unknown(name)
    parser = build_parser(name)
    if parser.subcommands and rest and not rest[0].startswith("-"):
        if rest[0] not in parser.subcommands:
            raise _unknown(rest[0], parser)
        parser, rest = parser.subcommands[rest[0]], rest[1:]
    arguments = _parse(parser, rest)
    run: Callable[[Arguments], int] = arguments.run
    with allow_secrets() if getattr(arguments, "allow_secret", False) else nullcontext():
        return run(arguments)


def _parse(parser: Parser, words: list[str]) -> Arguments:
    words = _with_patterns_attached(parser, words)
    arguments, left_over = parser.parse_known_args(words)
    if not left_over:
        return arguments
    # `close a --learn b`: only the slower, intermixed parse takes positionals after a flag.
    if parser.subcommands or any(word.startswith("--") for word in left_over):
        return parser.parse_args(words)
    try:
        return parser.parse_intermixed_args(words)
    except TypeError:  # it cannot handle a REMAINDER
        return parser.parse_args(words)


def _with_patterns_attached(parser: Parser, words: list[str]) -> list[str]:
    """In `--forbid-command --force`, argparse would take the pattern for a flag."""
    flags, joined = parser._option_string_actions, list[str]()
    for word in words:
        last = flags.get(joined[-1]) if joined and "--" not in joined else None
        if last and last.metavar == "PATTERN" and word not in flags:
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _unknown(word: str, group: Parser | None = None) -> UsageError:
    program = group.prog if group else "gitthreads"
    from gitthreads.cli.suggestions import spelled_like, suggest_commands  # no command was chosen

    meant = spelled_like(word, group.subcommands) if group else suggest_commands(word)
    listing = f"{program} --help" if group else "gitthreads help --all"
    choices = " or ".join(f"`{program} {command}`" for command in meant)
    hint = f"did you mean {choices}?" if meant else f"see `{listing}`"
    return UsageError(f"no such command: {word}", hint=hint)


def _sentence(summary: str) -> str:
    return f"{summary[0].upper()}{summary[1:]}."
