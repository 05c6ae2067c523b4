"""The `close` and `reopen` commands."""

from functools import partial

from gitthreads.cli.asking import prompt
from gitthreads.cli.common import add_change_flags, add_ref, open_any_store, report_write
from gitthreads.cli.inputs import read_text
from gitthreads.cli.parser import Arguments, Parser
from gitthreads.cli.render.output import say
from gitthreads.errors import UsageError
from gitthreads.model import Thread
from gitthreads.threads.names.lookup import load_named
from gitthreads.threads.write.closing import close_threads
from gitthreads.waits.reopening import reopen


def declare_close(parser: Parser) -> None:
    add_ref(parser, "+")
    parser.add_argument("--resolution", "--reason", metavar="TEXT", help="how it ended")
    parser.add_argument("--learn", action="store_true", help="add its lessons to LEARNINGS.md")
    parser.add_argument("--duplicate-of", metavar="REF", help="the thread that carries on")
    add_change_flags(parser)
    parser.runs(
        _close,
        'close gateway --resolution "Raised the idle timeout" --learn',
        "close cut-requests --duplicate-of gateway",
    )


def declare_reopen(parser: Parser) -> None:
    add_ref(parser)
    parser.add_argument("--reason", metavar="TEXT", required=True, help="why it is not settled")
    add_change_flags(parser)
    parser.runs(_reopen, 'reopen gateway --reason "It is back on staging"')


def _close(arguments: Arguments) -> int:
    store = open_any_store(personal=arguments.personal)
    is_duplicate = arguments.duplicate_of is not None
    if arguments.resolution or is_duplicate:
        resolution = read_text(arguments.resolution or "")
    else:
        names = ", ".join(
            load_named(store.repository, ref, strict=True).thread.id for ref in arguments.refs
        )
        resolution = prompt(f"How did {names} end?")
    if not resolution and not is_duplicate:
        raise UsageError("closing needs a resolution", hint='add --resolution "how it ended"')
    write = partial(
        close_threads,
        store,
        arguments.refs,
        resolution,
        learn=arguments.learn,
        duplicate_of=arguments.duplicate_of,
    )
    return report_write(arguments, write, _show_closed)


def _show_closed(thread: Thread) -> None:
    unanswered = len(thread.open_questions)
    say(f"{thread.id}: resolved" + (f", with {unanswered} unanswered" if unanswered else ""))


def _reopen(arguments: Arguments) -> int:
    store, reason = open_any_store(personal=arguments.personal), read_text(arguments.reason)
    write = partial(reopen, store, arguments.ref, reason)
    return report_write(arguments, write, lambda thread: say(f"{thread.id}: reopened"))
