"""What the thread commands share: the store, the writers' flags, and reporting a write."""

import argparse
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import console, on_terminal, print_error, say, say_json, warn
from gitthreads.config.folders import data_folder
from gitthreads.config.keys import FORMAT, IS_JSON
from gitthreads.errors import CommitError, FileError, NoRepositoryError
from gitthreads.model import Problem, Thread
from gitthreads.text import PERSONAL, one_line
from gitthreads.threads.store import ThreadStore

_SLOW_SCAN_FILES = 500


def open_store() -> ThreadStore:
    store = ThreadStore.discover(notify=warn)
    store.progress = scan_progress
    return store


def open_any_store(*, personal: bool = False) -> ThreadStore:
    """Outside a repository, that of your personal threads. `personal` is the flag of that name."""
    try:
        store = open_store()
    except NoRepositoryError:
        if not (personal or os.path.isdir(f"{data_folder()}/{PERSONAL}")):
            raise
        store = ThreadStore.personal(notify=warn)
    store.guards_personal = not personal
    return store


def add_ref(parser: Parser, nargs: str | None = None) -> None:
    options = {"nargs": nargs} if nargs else {}
    name = "refs" if nargs == "+" else "ref"
    about = "an id, the start of one, or part of a title"
    parser.add_argument(name, metavar="REF", help=about, **options)  # type: ignore[arg-type]


def add_change_flags(parser: Parser) -> None:
    """For a command that writes to a thread that exists."""
    add_writer_flags(parser)
    parser.add_argument(
        "--personal", action="store_true", help="let an agent write to a personal thread"
    )


def add_writer_flags(parser: Parser) -> None:
    parser.add_argument("--author", metavar="NAME", help="default: GITTHREADS_AUTHOR, else git's")
    add_commit_flag(parser)
    parser.takes_allow_secret()


def add_commit_flag(parser: Parser) -> None:
    parser.add_argument(
        "--commit",
        action=argparse.BooleanOptionalAction,
        help="commit the change (default: gitthreads.autoCommit)",
    )


def report_write(
    arguments: Arguments,
    write: Callable[..., Thread | Sequence[Thread]],
    show: Callable[[Thread], None],
    more_json: Callable[[Thread], dict[str, object]] = lambda _: {},
) -> int:
    """Call `write` with the writers' flags, and print its result even if the commit fails."""
    failure = None
    try:
        written = write(author=arguments.author, commit=arguments.commit)
        threads = [written] if isinstance(written, Thread) else written
    except CommitError as error:
        threads, failure = [each for each in error.threads if isinstance(each, Thread)], error
    if arguments.json:
        every = {"threads": [each.to_json() for each in threads]} if len(threads) > 1 else {}
        say_json({"thread": threads[0].to_json(), **every, **more_json(threads[0])})
    else:
        for thread in threads:
            show(thread)
    if failure:
        raise failure
    return 0


def report_problems(problems: Sequence[Problem]) -> int:
    """Name each file that could not be read, and give the exit code."""
    for problem in problems:
        print_error(
            FileError(problem.cause, path=problem.path, line=problem.line, hint=problem.hint)
        )
    return FileError.exit_code if problems else 0


def scan_progress(paths: list[str]) -> Iterable[str]:
    if len(paths) < _SLOW_SCAN_FILES or not on_terminal(sys.stderr):
        return paths
    return progress_bar("Indexing", paths)


def progress_bar(task: str, paths: list[str]) -> Iterable[str]:
    from rich.progress import track

    return track(paths, task, console=console(stderr=True), transient=True)


def add_format_flag(parser: Parser) -> None:
    def known(name: str) -> str:
        if name not in IS_JSON:
            raise argparse.ArgumentTypeError(f"use {FORMAT.expected}, not {name!r}")
        return name

    about = "default: that of the other threads, or markdown"
    parser.add_argument(
        "--format", type=known, choices=IS_JSON, metavar="markdown|json", help=about
    )


def add_tag_flag(parser: Parser) -> None:
    parser.add_argument("--tag", action="append", default=[], metavar="T", help="may be repeated")


def add_type_filter(parser: Parser) -> None:
    about = "only entries of this type; may be repeated"
    parser.add_argument("--type", action="append", default=[], metavar="T", help=about)


def say_laid_out(text: str) -> None:
    """Print a briefing: wrapped and coloured on a terminal, unchanged in a pipe."""
    if on_terminal():
        from gitthreads.cli.render.terminal import print_briefing  # rich is heavy

        print_briefing(text)
    else:
        say(text)


@contextmanager
def spinner(activity: str) -> Iterator[Callable[[str], None]]:
    """Gives a function that sets the line beside the spinner. Nothing shows in a pipe."""
    if not on_terminal(sys.stderr):
        yield lambda _: None
        return
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=console(stderr=True), transient=True) as display:
        task = display.add_task(activity, total=None)
        yield lambda message: display.update(task, description=one_line(message, 68))
