"""The `completion` command, and answering the shell when Tab is pressed."""

import argparse
import os
from collections.abc import Callable
from contextlib import suppress

from argcomplete.finders import CompletionFinder
from argcomplete.lexers import split_line
from argcomplete.shell_integration import shellcode

from gitthreads.cli.parser import Arguments, Parser, build_parser
from gitthreads.cli.registry import ALIASES, COMMANDS, PLUMBING, SECTIONS
from gitthreads.cli.render.output import say
from gitthreads.config.keys import IS_JSON
from gitthreads.errors import GitthreadsError
from gitthreads.git.objects import tips
from gitthreads.git.repository import Repository
from gitthreads.ledger import Ledger
from gitthreads.model import ENTRY_TYPES, KIND_TYPES
from gitthreads.text import one_line, plural
from gitthreads.threads.listing import Listing, list_threads
from gitthreads.threads.store import ThreadStore

# Each candidate with its description, given the arguments typed so far.
Source = Callable[[Arguments], dict[str, str]]

# git's own completion calls this for `git threads`.
_FOR_GIT = "_git_threads() { _python_argcomplete gitthreads; }"
_ON_ACTIVE_THREADS = ("append", "close", "resume", "route", "send")
_ON_WAITS = ("check", "snooze", "trust", "wait")


def declare(parser: Parser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "fish"), help="your shell")
    parser.runs(
        _print_script,
        "completion bash > ~/.local/share/bash-completion/completions/gitthreads",
        "completion fish > ~/.config/fish/completions/gitthreads.fish",
        json=False,
    )


def complete() -> int:
    """Answer argcomplete's request. Only the parser of the command being typed is built."""
    words = _words_typed()
    while words and words[0].startswith("-C"):
        folder, words = (words[1:2], words[2:]) if words[0] == "-C" else ([words[0][2:]], words[1:])
        with suppress(OSError):
            os.chdir(os.path.expanduser(folder[0] if folder else "."))
    top = Parser(prog="gitthreads")
    top.add_argument("-C", metavar="PATH", help="run as if started there")
    top.add_argument("--version", action="store_true", help="print the version")
    _add_completers(top, "")
    for name in (*COMMANDS, *ALIASES):
        command = ALIASES.get(name, name)
        if command in SECTIONS[PLUMBING] and words[:1] != [name]:
            continue
        parser = top.subcommand(name, COMMANDS[command][1])
        if words[:1] == [name]:
            vars(parser).update(vars(build_parser(command)))
            _add_completers(parser, command)
    CompletionFinder()(top, always_complete_options=False)
    return 0


def _print_script(arguments: Arguments) -> int:
    script = shellcode(["gitthreads", "git-threads"], use_defaults=False, shell=arguments.shell)
    say(script.strip() + (f"\n{_FOR_GIT}" if arguments.shell == "bash" else ""))
    return 0


def _words_typed() -> list[str]:
    """The finished words after the program's name."""
    line, point = os.environ.get("COMP_LINE", ""), os.environ.get("COMP_POINT", "")
    words: list[str] = split_line(line, int(point) if point.isdigit() else len(line))[3]
    start = words.index("threads") + 1 if words[:1] == ["git"] and "threads" in words else 1
    os.environ["_ARGCOMPLETE"] = str(start)
    return words[start:]


def _add_completers(parser: Parser, command: str) -> None:
    for subcommand in parser.subcommands.values():
        _add_completers(subcommand, command)
    for action in parser._actions:
        if action.nargs == argparse.REMAINDER and command == "route":
            action.nargs = "*"  # otherwise the first word of a remainder is never completed
        if action.choices is IS_JSON:
            action.choices = ("markdown", "json")
        if action.choices is None and action.metavar not in ("FILE", "PATH"):
            vars(action)["completer"] = _completer(_source(action, command))


def _source(action: argparse.Action, command: str) -> Source:
    if action.metavar == "REF" or (command, action.dest) == ("route", "words"):
        return lambda _: _ids(command)
    if action.metavar == "REV":
        return lambda _: _revisions()
    sources: dict[str, Source] = {
        "--tag": lambda _: {tag: "" for thread in _threads("all") for tag in thread.tags},
        "--ref": lambda _: {ref: "" for thread in _threads("all") for ref in thread.references},
        "--owner": lambda _: {t.wait.owner or "": "" for t in _threads("all") if t.wait},
        "--class": _classes,
        "--type": lambda _: _types(command),
        "--status": lambda _: dict.fromkeys(("open", "in_progress", "resolved"), ""),
    }
    return next((sources[flag] for flag in action.option_strings if flag in sources), lambda _: {})


def _completer(source: Source) -> Callable[..., dict[str, str]]:
    def candidates(parsed_args: Arguments, **_: object) -> dict[str, str]:
        try:
            found = source(parsed_args)
        except (GitthreadsError, OSError):  # running the command will say what is wrong
            return {}
        return {
            word: one_line(about, 60) for word, about in found.items() if _is_safe_to_print(word)
        }

    return candidates


def _is_safe_to_print(word: str) -> bool:
    """Names come from other people's commits, so keep control characters off the terminal."""
    return bool(word) and word.isprintable()


def _threads(status: str) -> Listing:
    return list_threads(ThreadStore.discover(notify=lambda _: None), status, yours=True)


def _ids(command: str) -> dict[str, str]:
    active_only = command in (*_ON_ACTIVE_THREADS, *_ON_WAITS)
    threads = _threads("active" if active_only else "resolved" if command == "reopen" else "all")
    return {
        thread.id: thread.title for thread in threads if thread.wait or command not in _ON_WAITS
    }


def _types(command: str) -> dict[str, str]:
    types = dict.fromkeys((*ENTRY_TYPES, *KIND_TYPES), "")
    if command in ("append", "send"):  # only `close` writes one
        del types["resolution"]
    return types


def _classes(arguments: Arguments) -> dict[str, str]:
    chosen = getattr(arguments, "ledger", None)
    ledger = Ledger(Repository.discover(), chosen and os.path.abspath(chosen))
    return {row.class_name: plural(row.hits, "hit") for row in ledger.classes()}


def _revisions() -> dict[str, str]:
    return {ref.split("/", 2)[-1]: "" for ref in tips(Repository.discover())}
