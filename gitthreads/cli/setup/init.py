"""The `init` command."""

import sys
from functools import partial

from gitthreads.cli.common import progress_bar, scan_progress
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import on_terminal, remark, say, say_json, warn
from gitthreads.git.repository import Repository
from gitthreads.setup.init import InitResult, initialise


def declare(parser: Parser) -> None:
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--auto-commit", action="store_true", help="commit after every write")
    mode.add_argument(
        "--undo", action="store_true", help="remove the merge driver and attributes; threads stay"
    )
    parser.add_argument(
        "--fragments",
        action="store_true",
        help="write each change as a new file, so that pull requests do not conflict",
    )
    parser.add_argument(
        "--meaning",
        nargs="?",
        const=True,
        default=False,
        metavar="FOLDER",
        help="recall by meaning too: download a model (23 MB), or take the one in FOLDER",
    )
    parser.runs(_init, "init", "init --fragments", "init --meaning")


def _init(arguments: Arguments) -> int:
    result = initialise(
        Repository.discover(),
        auto_commit=arguments.auto_commit,
        undo=arguments.undo,
        fragments=arguments.fragments,
        meaning=arguments.meaning,
        progress=scan_progress,
        embedding_progress=partial(progress_bar, "Embedding") if on_terminal(sys.stderr) else None,
    )
    if arguments.json:
        say_json(result.to_json())
        return 0
    if not result.changes:
        remark("nothing to undo" if arguments.undo else "already set up")
    report_init(result)
    return 0


def report_init(result: InitResult) -> None:
    for change in result.changes:
        say(change)
    for advice in result.advice:
        warn(advice)
    if result.found:
        say(f"Found {', '.join(map(str, result.found))}.")
        if result.question:
            say(f'Try: gitthreads recall "{result.question}"')
